-- Counts a shard's tasks.
--
-- Arguments: any number of instants.
-- Reply: the clock, the counts in the order below, and for each instant the pending tasks that are due by then.

local meta = redis.call('HMGET', KEYS.meta, 'paused', 'succeeded', 'failed', 'expired')
local waiting = redis.call('ZCARD', KEYS.due)
local reply = {
  now_micros(),
  redis.call('ZCOUNT', KEYS.due, '-inf', '(+inf'),
  redis.call('ZCOUNT', KEYS.due, '-inf', now()),
  redis.call('HLEN', KEYS.tasks) - waiting,
  redis.call('ZCOUNT', KEYS.dead, '-inf', '(+inf'),
  meta[1] and 1 or 0,
  math.max(0, now() - (first_due() or NEVER)),
  tonumber(meta[2]) or 0,
  tonumber(meta[3]) or 0,
  tonumber(meta[4]) or 0,
}
for i = position + 1, #ARGS do
  reply[#reply + 1] = redis.call('ZCOUNT', KEYS.due, '-inf', ARGS[i])
end
return reply
