-- Ends the held batch, keeping the records that could not be scheduled. Does nothing if that batch has ended already.
--
-- Keys: those of take.lua.
-- Arguments: the batch's name, then the position of each record to keep, from 0.

local held = redis.call('LINDEX', KEYS[4], 0)
if held and held:match('^(.-)|') == ARGV[1] then
  local kept = {}
  for i = 2, #ARGV do
    kept[i - 1] = redis.call('LINDEX', KEYS[4], ARGV[i] + 1)
  end
  if #kept > 0 then
    redis.call('RPUSH', KEYS[5], unpack(kept))
  end
  redis.call('DEL', KEYS[4])
end
return {}
