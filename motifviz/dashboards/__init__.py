"""The app's pages and their live updating."""
