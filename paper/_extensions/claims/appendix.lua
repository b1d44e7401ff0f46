-- The tables of every claim, by topic, to whose rows the paper's numbers link, and the table that
-- sets another suite's results beside the default suite's.
local index = require(quarto.utils.resolve_path("index"))

local WIDTHS = { 0.16, 0.16, 0.18, 0.11, 0.06, 0.09, 0.24 }
local DISAGREEMENT_WIDTHS = { 0.19, 0.1, 0.27, 0.27, 0.16 }
-- What opens and what closes small print.
local SMALL_PRINT = {
  typst = {
    "#[\n#show table: set text(size: 8pt)\n#set par(justify: false)\n#set table(inset: 3pt)\n#set table.cell(breakable: false)",
    "]",
  },
  latex = { [[\begin{claimtable}]], [[\end{claimtable}]] }, -- from columns.tex
}
-- LaTeX would leave a heading at the foot of a page, and start its table on the next.
local ROOM_FOR_A_TABLE = [[\par\penalty0\ifdim\dimexpr\pagegoal-\pagetotal\relax<170pt\newpage\fi]]

local function in_small_print(blocks)
  for format, marks in pairs(SMALL_PRINT) do
    if quarto.doc.is_format(format) then
      blocks:insert(1, pandoc.RawBlock(format, marks[1]))
      blocks:insert(pandoc.RawBlock(format, marks[2]))
    end
  end
  return blocks
end

local function cell(inlines, columns, rows)
  return pandoc.Cell({ pandoc.Plain(inlines) }, pandoc.AlignLeft, rows or 1, columns or 1)
end

-- Returns the numbers of the columns that hold anything. A paper may have no source, seeds or controls.
local function filled_columns(found)
  local is_filled = {}
  for _, topic in ipairs(found.appendix) do
    for _, claim in ipairs(topic.claims) do
      for _, row in ipairs(claim.rows) do
        for i, text in ipairs(row.cells) do is_filled[i] = is_filled[i] or text ~= "" end
      end
    end
  end
  local filled = pandoc.List()
  for i in ipairs(found.headings) do
    if is_filled[i] then filled:insert(i) end
  end
  return filled
end

local function title_row(claim, filled)
  local title = pandoc.Inlines({ pandoc.Strong(claim.name), pandoc.Space() }) .. pandoc.Inlines(claim.statement)
  if quarto.doc.is_format("html") then
    title[1] = pandoc.Span(title[1], { id = index.claim_anchor(claim.id) })
    return pandoc.Row({ cell(title .. { pandoc.LineBreak(), pandoc.Code(claim.rerun) }, #filled) })
  end
  if quarto.doc.is_format("latex") then title:insert(1, pandoc.RawInline("latex", [[\rule{0pt}{4ex}]])) end
  local heading = cell(title .. { pandoc.Space(), pandoc.Code(claim.id) }, #filled)
  if not quarto.doc.is_format("typst") then return pandoc.Row({ heading }) end
  heading.attributes["typst:fill"] = "luma(242)"
  -- The empty last column has one cell for each claim, which keeps its rows on one page.
  return pandoc.Row({ heading, cell({}, 1, 1 + #claim.rows) })
end

local function value_row(claim, row, headings, filled)
  local name, is_page = { pandoc.Span(row.cells[1], { id = row.anchor }) }, quarto.doc.is_format("html")
  if is_page then table.insert(name, 1, pandoc.Span(claim.name, { class = "whose" })) end
  if quarto.doc.is_format("latex") then
    -- No page ends after a claim's title. A label that opens a cell would take a line of its own.
    local keep = row == claim.rows[1] and [[\noalign{\nobreak}]] or ""
    table.insert(name, 1, pandoc.RawInline("latex", keep .. [[\leavevmode{}]]))
  end
  local cells = { cell(name) }
  for place = 2, #filled do
    cells[place] = cell(pandoc.Inlines(row.cells[filled[place]]))
    if is_page then cells[place].attributes["data-column"] = headings[filled[place]] end
  end
  local evidence = is_page and { { "tabindex", "0" }, { "data-tip", row.tip } } or {} -- a list keeps its order
  return pandoc.Row(cells, pandoc.Attr("", {}, evidence))
end

local function table_of(claims, headings, filled)
  local columns, head, rows, width = {}, {}, {}, 0
  for _, i in ipairs(filled) do width = width + WIDTHS[i] end
  local spare = quarto.doc.is_format("typst") and 0.01 or 0 -- for the empty last column
  for place, i in ipairs(filled) do
    columns[place] = { pandoc.AlignLeft, (1 - spare) * WIDTHS[i] / width }
    head[place] = cell({ pandoc.Strong(headings[i]) })
  end
  if spare > 0 then
    table.insert(columns, { pandoc.AlignLeft, spare })
    table.insert(head, cell({}))
  end
  for _, claim in ipairs(claims) do
    table.insert(rows, title_row(claim, filled))
    for _, row in ipairs(claim.rows) do table.insert(rows, value_row(claim, row, headings, filled)) end
  end
  local body = { attr = pandoc.Attr(), body = rows, head = {}, row_head_columns = 0 }
  local all = pandoc.Table({ long = {} }, columns, pandoc.TableHead({ pandoc.Row(head) }), { body }, pandoc.TableFoot())
  all.classes = { "caption-top", "table" }
  return all
end

-- Writes a table now, in the formats of a usual render. Each of Quarto's remaining filters would
-- otherwise visit every word of it, which takes seconds for a hundred claims.
local function written(grid)
  local format = quarto.doc.is_format("html:js") and "html" or quarto.doc.is_format("typst") and "typst"
  if not format then return grid end
  if format == "typst" then grid.classes = { "typst:no-figure" } end -- a figure cannot run over pages
  return pandoc.RawBlock(format, pandoc.write(pandoc.Pandoc({ grid }), format, { wrap_text = "none" }))
end

local function every_claim(found)
  local blocks, filled = pandoc.Blocks(index.blocks(found)), filled_columns(found)
  for number, topic in ipairs(found.appendix) do
    if number > 1 and quarto.doc.is_format("latex") then blocks:insert(pandoc.RawBlock("latex", ROOM_FOR_A_TABLE)) end
    blocks:insert(pandoc.Header(2, topic.title, pandoc.Attr("topic-" .. number, { "unnumbered" })))
    blocks:insert(pandoc.Div(written(table_of(topic.claims, found.headings, filled)), { class = "ledger" }))
  end
  return in_small_print(blocks)
end

-- The first of the lines holds the headings.
local function disagreements(lines)
  local columns, rows = {}, pandoc.List()
  for i, width in ipairs(DISAGREEMENT_WIDTHS) do columns[i] = { pandoc.AlignLeft, width } end
  for number, line in ipairs(lines) do
    local cells = {}
    for i, text in ipairs(line) do cells[i] = cell(number == 1 and { pandoc.Strong(text) } or pandoc.Inlines(text)) end
    rows:insert(pandoc.Row(cells))
  end
  local head = pandoc.TableHead({ rows:remove(1) })
  local body = { attr = pandoc.Attr(), body = rows, head = {}, row_head_columns = 0 }
  local all = pandoc.Table({ long = {} }, columns, head, { body }, pandoc.TableFoot())
  all.classes = { "caption-top", "table" }
  return in_small_print(pandoc.Blocks({ all }))
end

return { every_claim = every_claim, disagreements = disagreements }
