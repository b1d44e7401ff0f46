-- Shortcodes for the two figures that are HTML.
local function markup(folder, name)
  local file = io.open(pandoc.path.join({ quarto.project.directory, folder, name }))
  local html = file:read("a")
  file:close()
  return pandoc.RawBlock("html", html)
end

return {
  -- Its numbers come from the ledger, and prepare.py refuses it if they are stale.
  walkthrough = function() return pandoc.Div(markup("figures", "edits.html"), { class = "from-ledger" }) end,
  playground = function() return markup("playground", "playground.html") end,
}
