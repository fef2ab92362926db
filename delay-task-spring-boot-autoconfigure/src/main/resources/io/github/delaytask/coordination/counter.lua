-- Changes a counter once, however often the call is sent.
-- KEYS: the counter; the caller's receipt, which holds its last sequence number and outcome.
-- ARGV: the sequence number, how long to keep the receipt (ms), the operation, its amount, and a ttl (ms) for init.
-- Returns a number (1 or 0 for yes or no), 'missing', 'overflow', or 'late' to a call that nobody waits for.
-- Values stay text throughout, because Lua's numbers hold only 53 bits.
local sequence, keep, operation, amount, ttl = ARGV[1], ARGV[2], ARGV[3], ARGV[4], ARGV[5]

local last, lastOutcome = string.match(redis.call('GET', KEYS[2]) or '0 ', '^(%d+) (.*)$')
if last == sequence then
  return lastOutcome
elseif tonumber(last) > tonumber(sequence) then
  return 'late'
end

local function change()
  if operation == 'init' then
    return redis.call('SET', KEYS[1], amount, 'PX', ttl, 'NX') and '1' or '0'
  end
  local value = redis.call('GET', KEYS[1])
  if operation == 'add' then
    if not value then
      return 'missing'
    end
    local reply = redis.pcall('INCRBY', KEYS[1], amount)
    if type(reply) == 'table' then
      return string.find(reply.err, 'overflow') and 'overflow' or reply
    end
    return redis.call('GET', KEYS[1])
  end
  if not value or string.sub(value, 1, 1) == '-' then
    return '0'
  end
  if operation == 'takeAll' then
    redis.call('DECRBY', KEYS[1], value)
    return value
  end
  if #value < #amount or (#value == #amount and value < amount) then
    return '0'
  end
  redis.call('DECRBY', KEYS[1], amount)
  return '1'
end

local outcome = change()
if type(outcome) == 'string' then
  redis.call('SET', KEYS[2], sequence .. ' ' .. outcome, 'PX', keep)
end
return outcome
