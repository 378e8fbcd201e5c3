export function render({model, view}) {
  const banner = document.createElement("div")
  banner.className = "text error lost"
  banner.role = "alert"
  model.on("query", () => {
    const theme = new URLSearchParams(location.search).get("theme")
    const parts = [model.query, theme && `theme=${encodeURIComponent(theme)}`].filter(Boolean)
    history.replaceState(null, "", location.pathname + (parts.length ? "?" + parts.join("&") : ""))
  })
  model.on("msg:custom", ({address}) => address ? window.open(address, "_blank") ?? location.assign(address) : location.reload())
  view.model.document.on_event("connection_lost", () => {
    banner.textContent = "The connection to the server was lost. Reload the page to go on: its address holds your settings."
  })
  view.model.document.on_event("client_reconnected", () => { banner.textContent = "" })
  return banner
}
