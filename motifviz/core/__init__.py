"""What every engine shares: alphabets, sequences, backgrounds, site models and the JIT policy."""
