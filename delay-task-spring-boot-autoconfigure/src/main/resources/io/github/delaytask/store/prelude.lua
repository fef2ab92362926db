-- Starts every script. docs/storage.md describes the keys and the records.
--
-- KEYS.name is replaced by KEYS[n] on loading, since managed proxies want that form at each call.
-- ARGV holds a shift of the clock in milliseconds, the packed arguments, and any large values. See Arguments.java.
-- Every reply starts with the clock in microseconds.

local FLOOR, NEVER = math.floor, math.huge
-- About the most bytes that one step reads or writes, so that no script holds Redis up.
local BYTES = 512 * 1024

local ARGS, position = { cmsgpack.unpack(ARGV[2]) }, 0
local function argument()
  position = position + 1
  return ARGS[position]
end

local micros = 0
local function now_micros()
  if micros == 0 then
    local time = redis.call('TIME')
    micros = time[1] * 1000000 + time[2] + ARGV[1] * 1000
  end
  return micros
end

local function now()
  return FLOOR(now_micros() / 1000)
end

-- Returns the id of this master's replication stream, and the INFO text unless that is forbidden.
local function replication()
  local info = redis.pcall('INFO', 'replication')
  info = type(info) == 'string' and info or nil
  return info and info:match('master_replid:(%x+)') or '0', info
end

-- Without keys, a script only tells when and where it ran. See Redis.java.
if #KEYS == 0 then
  return { now_micros(), (replication()) }
end

-- The lowest score in a ZRANGE ... WITHSCORES reply, or nil if even the anchor is missing.
local function lowest(range)
  return range[2] == 'inf' and NEVER or tonumber(range[2])
end

local function first_due()
  return lowest(redis.call('ZRANGE', KEYS.due, '0', '0', 'WITHSCORES'))
end

-- Reads the records of as many of the ids as fit in BYTES, and of one at least. Nothing stored is above `largest`.
local function load_records(ids, largest)
  local step = math.max(1, FLOOR(BYTES / largest))
  if step >= #ids then
    return redis.call('HMGET', KEYS.tasks, unpack(ids))
  end
  local records, bytes = {}, 0
  while #records < #ids and bytes < BYTES do
    local chunk = redis.call('HMGET', KEYS.tasks, unpack(ids, #records + 1, math.min(#records + step, #ids)))
    for i = 1, #chunk do
      records[#records + 1] = chunk[i]
      bytes = bytes + #(chunk[i] or '')
    end
  end
  return records
end
