// Everything printed comes from document.json as strings, which Typst never reads as markup.
#let report = json("document.json")
#let pictures = json("figures.json")
#let accent = rgb("1f3a5f")
#let quiet = luma(68)

#set document(title: report.title)
#set text(font: "Libertinus Serif", size: 10.5pt, lang: "en", region: "gb", hyphenate: false)
#set par(justify: false, leading: 0.58em, spacing: 0.95em)
#set page(
  paper: "a4",
  margin: (x: 20mm - 0.1pt, top: 22mm, bottom: 22mm),
  footer: context text(8.5pt, fill: quiet, grid(
    columns: (1fr, auto),
    column-gutter: 2em,
    if here().page() > 1 and report.title.clusters().len() < 110 { report.title },
    counter(page).display("1 of 1", both: true),
  )),
)
#show heading: set text(13pt, fill: accent)
#show heading: set block(above: 1.6em, below: 0.8em)
#show raw: set text(font: "DejaVu Sans Mono")

// Column names and digests can be longer than a line, with no space to break at.
#let long-word = regex("[^ \n]{" + str(report.longest-word + 1) + ",}")
#let breakable(words) = {
  let from = 0
  for found in words.matches(long-word) {
    words.slice(from, found.start)
    // The outer box goes whole to the next line if it fits there; the empty ones let it break if it does not.
    box(found.text.clusters().chunks(4).map(piece => [#piece.join()]).join(box()))
    from = found.end
  }
  words.slice(from)
}

#let paragraph(it) = {
  let body = {
    if it.lead != "" { strong(breakable(it.lead)) + " " }
    breakable(it.text)
  }
  if it.tone == "answer" {
    block(fill: rgb("f1f4f8"), inset: (x: 10pt, y: 8pt), width: 100%, spacing: 0.5em, par(body))
  } else if it.tone == "warning" {
    block(fill: rgb("fdf6e9"), stroke: (left: 2pt + rgb("b3600a")), inset: (x: 10pt, y: 8pt), width: 100%, par(body))
  } else if it.tone == "small" {
    par(text(8.5pt, fill: quiet, body))
  } else {
    par(body)
  }
}

#let grid-of(it, panel) = {
  let across = panel.header.len()
  let sides = panel.aligns.map(name => (left: left, center: center, right: right).at(name))
  let spanner = if it.spanner != "" {
    (
      table.cell(colspan: it.stubs)[],
      table.cell(colspan: across - it.stubs, align: center, stroke: (bottom: 0.3pt + luma(120)), strong(it.spanner)),
    )
  } else { () }
  let cells((y, row)) = if row.len() < across {
    // As a header, it is never left alone at the foot of a page.
    let words = table.cell(colspan: across, inset: (top: 6pt), strong(emph(breakable(row.first()))))
    table.header(level: 2, repeat: false, words)
  } else {
    let shown = row.enumerate().map(((x, cell)) => if (y, x) in panel.strong { strong(cell) } else { breakable(cell) })
    if y in panel.parents { table.header(level: 2, repeat: false, ..shown) } else { shown }
  }
  set text(panel.size * 1pt)
  set par(leading: 0.42em)
  set table.cell(breakable: false)
  table(
    columns: panel.widths.map(width => width * 1pt),
    align: (x, y) => sides.at(x) + top,
    inset: (x: report.padding * 1pt, y: if panel.rows.any(row => row.any(cell => "\n" in cell)) { 0.5em } else { 0.42em }),
    stroke: none,
    table.header(
      table.hline(stroke: 0.8pt),
      ..spanner,
      ..panel.header.zip(sides).map(((name, side)) => table.cell(align: side + bottom, strong(breakable(name)))),
      table.hline(stroke: 0.4pt),
    ),
    ..panel.rows.enumerate().map(cells).flatten(),
    table.hline(stroke: 0.8pt),
  )
}

#let tabled(it) = for (index, panel) in it.panels.enumerate() {
  let body = {
    let caption = if index == 0 { strong(it.label + ".") + " " + breakable(it.caption) } else {
      strong(it.label + ", continued.")
    }
    block(sticky: true, below: 0.6em, text(9.5pt, caption))
    grid-of(it, panel)
    if index == it.panels.len() - 1 and it.note != "" {
      block(above: 0.6em, text(8.5pt, fill: quiet, breakable(it.note)))
    }
  }
  block(breakable: not panel.short or it.note.len() > 3000, above: 1.5em, below: 1.5em, body)
}

#let figured(it) = block(breakable: false, above: 1.5em, below: 1.5em, width: 100%, {
  align(center, image(bytes(pictures.at(it.label)), format: "pdf", width: it.width * 1pt, alt: it.caption))
  text(9.5pt, strong(it.label + ".") + " " + breakable(it.caption) + " " + text(fill: quiet, breakable(it.note)))
})

#block(below: 0.9em, text(19pt, weight: "bold", breakable(report.title)))
#block(below: 0.8em, text(fill: quiet, breakable(report.subtitle)))
#line(length: 100%, stroke: 1pt + accent)

#for section in report.sections {
  if section.title != "" { heading(section.title) }
  for it in section.blocks {
    if it.kind == "paragraph" { paragraph(it) }
    if it.kind == "table" { tabled(it) }
    if it.kind == "figure" { figured(it) }
    if it.kind == "verbatim" {
      show raw: set text(size: it.size * 1pt)
      block(breakable: it.text.split("\n").len() > 40, above: 1.4em, raw(it.text, block: true))
    }
  }
}
