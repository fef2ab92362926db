-- Reads and changes the namespace's list of queues, its only key: a hash from a queue's name to its shard count.
--
-- Arguments: 'list'; or 'get', 'add' or 'remove' with a name, and for 'add' the count if the queue is new.
-- Reply: the clock, then all names, or the queue's stored count.

local action, name, count = argument(), argument(), argument()
if action == 'list' then
  return { now_micros(), redis.call('HKEYS', KEYS[1]) }
end
local stored = redis.call('HGET', KEYS[1], name)
if action == 'remove' or action == 'add' and not stored then
  -- Starting with a removal lets a consumer start while Redis's memory is full.
  redis.call('HDEL', KEYS[1], name)
  if action == 'add' then
    redis.call('HSET', KEYS[1], name, count)
    stored = count
  end
end
return { now_micros(), tonumber(stored) or 0 }
