-- Lists names without their records.
--
-- Arguments: what to list, then for 'pending' and 'dead' a first and a last rank, for 'letters' a prefix of their keys
-- and a limit, and for 'running' nothing.
-- Reply: the clock and a list. For 'pending' and 'dead' it alternates names and times, and may include the anchor;
-- for 'running' it holds the consumers' sessions.

local what, from, to = argument(), argument(), argument()
local list = {}
if what == 'pending' then
  list = redis.call('ZRANGE', KEYS.due, from, to, 'WITHSCORES')
elseif what == 'dead' then
  list = redis.call('ZREVRANGE', KEYS.dead, from + 1, to + 1, 'WITHSCORES')
elseif what == 'letters' then
  list = redis.call('ZREVRANGEBYLEX', KEYS.index, '(' .. from .. ':', '[' .. from .. '0', 'LIMIT', 0, to)
else
  for _, name in ipairs(redis.call('HKEYS', KEYS.meta)) do
    if name:find('^consumer:') then
      list[#list + 1] = redis.call('HGET', KEYS.meta, name)
    end
  end
end
return { now_micros(), list }
