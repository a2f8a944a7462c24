// Runs a script that calls, loops, allocates, sorts, matches strings, switches coroutines and raises errors.
#include "lauxlib.h"
#include "lualib.h"
#include "workload.h"

static const char script[] =
    "local function fibonacci(n) return n < 2 and n or fibonacci(n - 1) + fibonacci(n - 2) end\n"
    "local function tree(depth) return depth == 0 and {} or {tree(depth - 1), tree(depth - 1)} end\n"
    "local function count(node) return node[1] and 1 + count(node[1]) + count(node[2]) or 1 end\n"
    "local Point = {}\n"
    "Point.__index = Point\n"
    "function Point:move(dx, dy) self.x, self.y = self.x + dx, self.y + dy end\n"
    "local function round(seed)\n"
    "  local composite, primes = {}, 0\n"
    "  for n = 2, 60000 do\n"
    "    if not composite[n] then primes = primes + 1; for m = n * n, 60000, n do composite[m] = true end end\n"
    "  end\n"
    "  local inside = 0\n"
    "  for y = -1, 1, 1 / 32 do for x = -2, 1, 1 / 32 do\n"
    "    local a, b, steps = 0.0, 0.0, 0\n"
    "    while a * a + b * b < 4 and steps < 60 do a, b, steps = a * a - b * b + x, 2 * a * b + y, steps + 1 end\n"
    "    inside = inside + steps // 60\n"
    "  end end\n"
    "  local numbers, words = {}, {}\n"
    "  for i = 1, 8000 do seed = (seed * 1103515245 + 12345) & 0x7fffffff; numbers[i] = seed >> 8 end\n"
    "  table.sort(numbers, function(left, right) return left > right end)\n"
    "  for i = 1, 4000 do words[i] = ('%x-%d'):format(numbers[i], i) end\n"
    "  local text, replaced = table.concat(words, ' '):gsub('(%a+)(%d)', '%2%1')\n"
    "  local point = setmetatable({x = 0, y = 0.5}, Point)\n"
    "  for i = 1, 60000 do point:move(i % 3, 0.25) end\n"
    "  local sum = 0\n"
    "  for value in coroutine.wrap(function() for i = 1, 5000 do coroutine.yield(i) end end) do\n"
    "    sum = sum + select(2, pcall(error, value))\n"
    "  end\n"
    "  return table.concat({fibonacci(23), count(tree(12)), primes, inside, #text, replaced, point.x, point.y, sum}, ' ')\n"
    "end\n"
    "for seed = 1, scale do print(round(seed)) end\n";

int main(int argc, char **argv) {
    lua_State *state = luaL_newstate();
    luaL_openlibs(state);
    lua_pushinteger(state, scale_from(argc, argv));
    lua_setglobal(state, "scale");
    int status = luaL_dostring(state, script);
    if (status != LUA_OK) puts(lua_tostring(state, -1));
    lua_close(state);
    return status;
}
