-- Makes wrk send a new body with every request. Arguments: the folder that holds the template and
-- the passages, and the first id.

local parts, holes, id = {}, {}, 0

local function read(path)
  local file = assert(io.open(path, "rb"))
  local text = file:read("*a")
  file:close()
  return text
end

function init(args)
  id = tonumber(args[2])
  math.randomseed(id)
  local passages = {prose = {}, code = {}}
  for kind, list in pairs(passages) do
    for line in io.lines(args[1] .. "/" .. kind) do list[#list + 1] = line end
  end
  -- The template is the whole HTTP request. A hole without passages takes the id.
  for text, kind in (read(args[1] .. "/template") .. "{{end}}"):gmatch("(.-){{(%a+)}}") do
    parts[#parts + 1] = text
    if kind ~= "end" then
      parts[#parts + 1] = ""
      holes[#holes + 1] = {index = #parts, from = passages[kind]}
    end
  end
end

function request()
  local stamp = string.format("%012x", id)
  id = id + 1
  for _, hole in ipairs(holes) do
    parts[hole.index] = hole.from and hole.from[math.random(#hole.from)] or stamp
  end
  return table.concat(parts)
end

refused, reason = 0, ""

function response(status, _, body)
  if status ~= 200 then
    refused, reason = refused + 1, status .. " " .. body
  end
end

local worker

function setup(thread) worker = thread end

function done(summary)
  local e = summary.errors
  local broken = e.connect + e.read + e.write + e.timeout
  print("outcome:", summary.requests, worker:get("refused"), broken, worker:get("reason"))
end
