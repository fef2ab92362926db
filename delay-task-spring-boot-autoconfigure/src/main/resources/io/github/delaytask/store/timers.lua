-- Acts on the timers that have run out: leases, staged writes, remembered versions and idle producers.

-- A task that has lost this many leases is a suspect. It is blamed again only if it was on trial. See Trial.java.
local SUSPECT_AT = 2

-- Returns a consumer session's number, its listener calls, the size of its last claim, its task on trial, the
-- position of the ids that it holds, and the time of its last exchange.
local function parse_session(session)
  local number, stamp, calls, claimed, trial, held = session:match('^(%-?%d+)|(%d+)|(%d+)|(%d+)|([^\n]*)\n()')
  return tonumber(number), tonumber(calls), tonumber(claimed), trial, held, tonumber(stamp)
end

local calls_freed = false

local function take_back(name, session)
  local _, calls, _, trial, from = parse_session(session)
  if calls > 0 then
    redis.call('HINCRBY', KEYS.meta, 'calls', -calls)
    calls_freed = true
  end
  while from <= #session and not exhausted() do
    local to = session:find('\n', from, true)
    local id = session:sub(from, to - 1)
    local record = redis.call('HGET', KEYS.tasks, id) or ''
    local task = parse(record)
    if task and (tonumber(task.losses) < SUSPECT_AT or id == trial) then
      record = revise(record, { losses = task.losses + 1 })
    end
    conclude(id, successor_of(id), due_of(record), record)
    from = to + 1
  end
  if from <= #session then
    redis.call('HSET', KEYS.meta, name, '-1|0|0|0|' .. trial .. '\n' .. session:sub(from))
    return false
  end
  return true
end

local function fire(name)
  local kind, subject = name:match('^(%a+):(.*)')
  if kind == 'staged' then
    return settle(name, 'unknown')
  elseif kind == 'version' then
    -- If the id has a task again, the end of that task sets a new timer.
    if not current_record(subject) then
      redis.call('HDEL', KEYS.notes, name)
    end
  else
    local session = redis.call('HGET', KEYS.meta, name)
    if session and kind == 'consumer' and not parse_session(session) then
      -- Of another format. It is kept, with its tasks listed as running, and blocks nothing.
      return redis.call('ZADD', KEYS.timers, now() + 60000, name)
    elseif session and kind == 'consumer' and not take_back(name, session) then
      return
    end
    local expires = session and kind == 'producer' and session:match('|(%d+)|')
    if expires and tonumber(expires) > now() then
      return redis.call('ZADD', KEYS.timers, expires, name)
    end
    redis.call('HDEL', KEYS.meta, name)
  end
  redis.call('ZREM', KEYS.timers, name)
end

local function fire_timers()
  for _, name in ipairs(redis.call('ZRANGEBYSCORE', KEYS.timers, '-inf', now(), 'LIMIT', 0, 200)) do
    if exhausted() then
      break
    end
    fire(name)
  end
  flush()
end
