export function render({model}) {
  const root = Object.assign(document.createElement("div"), {className: "actions"})
  const draw = () => root.replaceChildren(
    Object.assign(document.createElement("span"), {className: "text note", textContent: model.caption}),
    ...model.labels.map((label) => Object.assign(document.createElement("button"), {
      textContent: label, onclick: () => model.send_msg(label),
    })),
  )
  model.on(["labels", "caption"], draw)
  model.on("msg:custom", async ({filename, content}) => {
    const blob = await (await fetch(`data:application/octet-stream;base64,${content}`)).blob()
    const link = Object.assign(document.createElement("a"), {href: URL.createObjectURL(blob), download: filename})
    link.click()
    setTimeout(() => URL.revokeObjectURL(link.href), 60000)
  })
  draw()
  return root
}
