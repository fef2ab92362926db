-- Moves the next batch out of an RDelayedQueue into the held list, or returns the batch that is there already.
--
-- Keys: 1 the destination list, 2 the waiting entries by due time, 3 the same in offer order, 4 held, 5 rejected.
-- Arguments: the importer's name, its lease in milliseconds, how many rejected records it still wants to try (-1: all).
-- Reply: the entries left, the rejected records still to try; then, if there is a batch, its name and its records.
--
-- The held list is a header `batch|importer|end of lease` and the records, each `id|due time|kind|bytes`. The kind is
-- `p` if the bytes are a payload, and `?` if they are an entry of no known format.
--
-- While a cluster slot moves, touching an emptied key aborts a script. So a removal is the last use of its key.

local ENTRIES, BYTES = 250, 512 * 1024
local importer, lease, retries = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3])

local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local due_count, waiting_count = redis.call('LLEN', KEYS[1]), redis.call('ZCARD', KEYS[2])
local rejected_count = redis.call('LLEN', KEYS[5])
local left = due_count + waiting_count
retries = retries < 0 and rejected_count or math.min(retries, rejected_count)

local function header(batch)
  return batch .. '|' .. importer .. '|' .. now + lease
end

local held = redis.call('LINDEX', KEYS[4], 0)
if held then
  local batch, holder, lease_end = held:match('^(.-)|(.-)|(%d+)$')
  if holder ~= importer and tonumber(lease_end) > now then
    return { left + redis.call('LLEN', KEYS[4]) - 1, retries }
  end
  redis.call('LSET', KEYS[4], 0, header(batch))
  return { left, retries, batch, redis.call('LRANGE', KEYS[4], 1, -1) }
end

-- The clock is part of the name because a resent call, with the same arguments, may take another batch.
local batch = string.format('import-%s%06d-%s', time[1], time[2], importer)
local records = {}

local function add(due, kind, bytes)
  records[#records + 1] = string.format('%s-%03d|%s|%s|', batch, #records, due, kind) .. bytes
end

local function hold()
  redis.call('RPUSH', KEYS[4], header(batch), unpack(records))
end

-- Reads one value at a time, since a range could be of any size in bytes.
local function first(count, value_at)
  local values, bytes = {}, 0
  while #values < math.min(count, ENTRIES) and bytes < BYTES do
    values[#values + 1] = value_at(#values)
    bytes = bytes + #values[#values]
  end
  return values
end

local function payload_after(entry, id_size)
  if #entry >= id_size + struct.size('L') then
    local size, start = struct.unpack('L', entry, id_size + 1)
    return size == #entry - start + 1 and entry:sub(start)
  end
end

local function take_waiting(entries)
  local seen = {}
  for _, entry in ipairs(entries) do
    -- A resent offer is twice in the list and once in the set. Only the set says what is still to be delivered.
    local due = not seen[entry] and redis.call('ZSCORE', KEYS[2], entry)
    seen[entry] = true
    if due then
      -- The format is Bc0Lc0 from Redisson 3.21.1, and dLc0 before.
      local payload = payload_after(entry, 1 + (entry:byte(1) or 0)) or payload_after(entry, 8)
      add(due, payload and 'p' or '?', payload or entry)
    end
  end
  hold()
  left = left - redis.call('ZREM', KEYS[2], unpack(entries))
end

local offered_count = redis.call('LLEN', KEYS[3])
if retries > 0 then
  records = first(retries, function(i) return redis.call('LINDEX', KEYS[5], i) end)
  hold()
  redis.call('LTRIM', KEYS[5], #records, -1)
  retries = retries - #records
elseif due_count > 0 then
  for _, payload in ipairs(first(due_count, function(i) return redis.call('LINDEX', KEYS[1], i) end)) do
    add(now, 'p', payload)
  end
  hold()
  redis.call('LTRIM', KEYS[1], #records, -1)
  left = left - #records
elseif offered_count > 0 then
  -- In offer order: going by due time would need an LREM for each entry, which scans the list.
  local entries = first(offered_count, function(i) return redis.call('LINDEX', KEYS[3], i) end)
  take_waiting(entries)
  redis.call('LTRIM', KEYS[3], #entries, -1)
elseif waiting_count > 0 then
  -- The old mover delivers these even if someone has deleted the list.
  take_waiting(first(waiting_count, function(i) return redis.call('ZRANGE', KEYS[2], i, i)[1] end))
else
  return { left, retries }
end
return { left, retries, batch, records }
