---@meta argparse
-- The part of lua-argparse that the library uses.

---@class argparse.Element
---@field args fun(self: argparse.Element, count: string|integer): argparse.Element
---@field target fun(self: argparse.Element, key: string): argparse.Element
---@field convert fun(self: argparse.Element, convert: fun(text: string): any, string?): argparse.Element

---@class argparse.Parser
---@field argument fun(self: argparse.Parser, name: string, help: string): argparse.Element
---@field option fun(self: argparse.Parser, name: string, help: string): argparse.Element
---@field flag fun(self: argparse.Parser, name: string, help: string): argparse.Element
---@field pparse fun(self: argparse.Parser, words: string[]): boolean, table|string
---@field get_usage fun(self: argparse.Parser): string

---@param name string
---@param description string?
---@return argparse.Parser
return function(name, description) end
