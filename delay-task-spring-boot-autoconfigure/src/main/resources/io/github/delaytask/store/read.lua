-- Reads tasks by id, or dead letters by key.
--
-- Arguments: 'live' or 'dead', then the names.
-- Reply: the clock, then three values for each name, until BYTES is reached: the record, its time in `due` or `dead`,
-- and its successor or its error.

local dead = argument() == 'dead'
local reply, bytes = { now_micros() }, 0
while position < #ARGS and bytes < BYTES do
  local name = argument()
  local record, time, more
  if dead then
    record = redis.call('HGET', KEYS.letters, 'record:' .. name)
    time, more = redis.call('ZSCORE', KEYS.dead, name), redis.call('HGET', KEYS.letters, 'error:' .. name)
  else
    record = redis.call('HGET', KEYS.tasks, name)
    time = record and redis.call('ZSCORE', KEYS.due, name)
    more = record and not time and redis.call('HGET', KEYS.next, name)
  end
  local at = #reply
  reply[at + 1], reply[at + 2], reply[at + 3] = record, time, more
  bytes = bytes + #(record or '') + #(more or '')
end
return reply
