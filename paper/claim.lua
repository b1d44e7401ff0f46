-- Shortcodes that print what prepare.py looked up in the ledger. docs/claims.md lists them.
local numbers

local function refuse(message)
  io.stderr:write("ERROR: " .. message .. "\n")
  os.exit(1) -- Quarto redefines error() so that it only logs
end

local function prepared()
  if not numbers then
    local path = pandoc.path.join({ quarto.project.directory or ".", "_generated", "numbers.json" })
    local file = io.open(path) or refuse("no " .. path .. "; run `quarto render paper/`")
    numbers = quarto.json.decode(file:read("a"))
    file:close()
  end
  return numbers
end

local function shortcode(kind)
  return function(args, _, _, _, context)
    local words = { kind }
    for _, word in ipairs(args) do table.insert(words, pandoc.utils.stringify(word)) end
    local name = table.concat(words, " ")
    local found = prepared().texts[name] or refuse("unknown " .. name)
    if context == "text" then return found.text end -- inside code or an attribute
    if not found.anchor then return pandoc.Inlines(found.text) end
    return pandoc.Link(pandoc.Inlines(found.text), "#" .. found.anchor, "", { class = "claim", ["data-tip"] = found.tip })
  end
end

local function cell(inlines, columns, rows)
  return pandoc.Cell({ pandoc.Plain(inlines) }, pandoc.AlignLeft, rows or 1, columns or 1)
end

local function appendix()
  local headings = { "Value", "Source", "Ours [95% interval]", "By seed", "n", "BFS", "Verdicts" }
  local widths = { 0.15, 0.09, 0.2, 0.17, 0.06, 0.1, 0.22 }
  local columns, head, rows, paged = {}, {}, {}, quarto.doc.is_format("typst")
  for i, heading in ipairs(headings) do
    columns[i], head[i] = { pandoc.AlignLeft, widths[i] }, cell({ pandoc.Strong(heading) })
  end
  if paged then -- an empty last column, whose one cell for each claim keeps its rows on one page
    table.insert(columns, { pandoc.AlignLeft, 0.01 })
    table.insert(head, cell({}))
  end
  for _, claim in ipairs(prepared().appendix) do
    local title = pandoc.Inlines({ pandoc.Strong(claim.id), pandoc.Space() }) .. pandoc.Inlines(claim.statement)
    if not paged then title:extend({ pandoc.LineBreak(), pandoc.Code(claim.rerun) }) end
    local heading = cell(title, #headings)
    if paged then heading.attributes["typst:fill"] = "luma(242)" end
    table.insert(rows, pandoc.Row({ heading, paged and cell({}, 1, 1 + #claim.rows) or nil }))
    for _, row in ipairs(claim.rows) do
      local cells = { cell({ pandoc.Span(row.cells[1], { id = row.anchor }) }) }
      for i = 2, #row.cells do cells[i] = cell(pandoc.Inlines(row.cells[i])) end
      table.insert(cells, cell(pandoc.Inlines(row.verdicts)))
      local evidence = paged and {} or { tabindex = "0", ["data-tip"] = row.tip }
      table.insert(rows, pandoc.Row(cells, pandoc.Attr("", {}, evidence)))
    end
  end
  local body = { attr = pandoc.Attr(), body = rows, head = {}, row_head_columns = 0 }
  local all = pandoc.Table({ long = {} }, columns, pandoc.TableHead({ pandoc.Row(head) }), { body }, pandoc.TableFoot())
  local small = pandoc.RawBlock("typst", [[
#set text(size: 8pt)
#set par(justify: false)
#set table(inset: 3pt)
#set table.cell(breakable: false)]])
  return pandoc.Blocks({ small, pandoc.Div(all, { class = "ledger" }) })
end

local function markup(folder, name)
  return function()
    local file = io.open(pandoc.path.join({ quarto.project.directory or ".", folder, name }))
    local html = file:read("a")
    file:close()
    return pandoc.RawBlock("html", html)
  end
end

local shortcodes = {
  ["claim-table"] = appendix,
  walkthrough = markup("figures", "edits.html"),
  playground = markup("playground", "playground.html"),
}
local kinds = { "claim", "source", "control", "seeds", "interval", "verdict", "replicates", "evidence", "given", "tally", "tallied" }
for _, kind in ipairs(kinds) do
  shortcodes[kind] = shortcode(kind)
end
return shortcodes
