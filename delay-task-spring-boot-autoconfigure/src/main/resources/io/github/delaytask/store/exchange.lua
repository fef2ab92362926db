-- A consumer's round trip: reports attempts that have ended, renews its lease, claims tasks, and learns when to return.
--
-- Arguments: see the names below. Then come the ids of tasks that are over, and six values for each other ending: the
-- id, the next due time if any, the record's new 'failures|tick' if any, and for a dead letter its id, its
-- 'failures|tick' and the error.
-- Reply: the clock (0 if it was not read), whether the shard is new, the status, when more can be claimed, when the
-- next timer runs out (both -1 for never), the listener calls granted, the stamp to bring next time, since when
-- the shard has been served without a break, the claimed ids, and their records.

local consumer, number, resent, lease = 'consumer:' .. argument(), argument(), argument(), argument()
local stamp, want, want_calls, batch_size = argument(), argument(), argument(), argument()
local max_calls, slots, calls, ahead = argument(), argument(), argument(), argument()
local permits, per = argument(), argument()
local trial, held = argument(), argument()
local counts = { succeeded = argument(), failed = argument(), expired = argument() }
local returned, returned_since, over = argument(), argument(), argument()
local holds_nothing = held == '' and position == #ARGS

local OK, EMPTY, LOST = 0, 1, 2
local served_since = 0

local function first_timer()
  return lowest(redis.call('ZRANGE', KEYS.timers, '0', '0', 'WITHSCORES'))
end

local function reply(status, due, timer, ids, records)
  if holds_nothing and due == NEVER and (timer == NEVER or redis.call('HLEN', KEYS.tasks) == 1) then
    status = EMPTY
  end
  due, timer = due == NEVER and -1 or due, timer == NEVER and -1 or timer
  return { micros, created, status, due, timer, calls, stamp, served_since, ids or '', records }
end

local function state_of(text)
  local failures, tick = text:match('^(%d+)|(.*)')
  return { failures = failures, losses = 0, tick = tick }
end

local function bury(record, id, letter_id, state, problem)
  local key = letter_id .. '#' .. redis.call('HINCRBY', KEYS.meta, 'letters', 1)
  local changes = state == '' and {} or state_of(state)
  -- The dead letter of a tick has an id of its own, and replays as a one-off.
  changes.recurrence = letter_id ~= id and '' or nil
  redis.call('HSET', KEYS.letters, 'record:' .. key, revise(record, changes), 'error:' .. key, problem)
  redis.call('ZADD', KEYS.dead, now(), key)
  redis.call('ZADD', KEYS.index, 0, key)
end

local function end_attempts()
  if over > 0 then
    local ids = { unpack(ARGS, position + 1, position + over) }
    if any_successors() then
      local rest = {}
      for i, successor in ipairs(redis.call('HMGET', KEYS.next, unpack(ids))) do
        if successor then
          conclude(ids[i], successor)
        else
          rest[#rest + 1] = ids[i]
        end
      end
      ids = rest
    end
    if #ids > 0 then
      remove(ids)
    end
  end
  for at = position + over + 1, #ARGS, 6 do
    local id, time, state, letter_id, letter_state, problem = unpack(ARGS, at, at + 5)
    local successor = successor_of(id)
    local record = (state ~= '' or letter_id ~= '') and (redis.call('HGET', KEYS.tasks, id) or '')
    if letter_id ~= '' and successor ~= '' then
      bury(record, id, letter_id, letter_state, problem)
    end
    local due = time ~= '' and due_time(time, true)
    if state ~= '' then
      local changes = state_of(state)
      changes.due = due
      record = revise(record, changes)
    end
    conclude(id, successor, due, record)
  end
  for name, count in pairs(counts) do
    if count > 0 then
      redis.call('HINCRBY', KEYS.meta, name, count)
    end
  end
end

-- The rate limit's log has a 'time:count' for each fiftieth of the period in which tasks started, oldest first.
-- Returns the position, time and count of its last entry, if it has one.
local function last_start(log)
  return log:match('()(%d+):(%d+)$', -24)
end

-- Returns the log without what no longer counts, and the permits that it uses.
local function read_starts(log)
  local _, latest = last_start(log)
  if latest and tonumber(latest) > now() then
    -- Redis's clock has stepped back. Those starts were now at the latest.
    log = log:gsub('(%d+):', function(time) return math.min(time, now()) .. ':' end)
    redis.call('HSET', KEYS.meta, 'starts', log)
  end
  -- Tasks that came back unstarted return their permits. Taking them off the oldest entries errs on the safe side.
  local refund = returned_since + per >= now() and returned or 0
  while log ~= '' do
    local time, count, rest = log:match('^(%d+):(%d+)(.*)')
    if time + per >= now() then
      if count - refund > 0 then
        log = refund > 0 and time .. ':' .. count - refund .. rest or log
        break
      end
      refund = refund - count
    end
    log = rest:sub(2)
  end
  local used = 0
  for count in log:gmatch(':(%d+)') do
    used = used + count
  end
  return log, used
end

-- Stores the log with these starts added. Returns it, and the permits that they use.
local function log_starts(log, records)
  local count, width = 0, math.ceil(per / 50)
  for i = 1, #records do
    local expires = (records[i] or ''):match('^1|%d+|%d+|%d+|[^|]*|(%d+)|')
    -- An expired task is dropped, not started.
    count = count + (expires and tonumber(expires) < now() and 0 or 1)
  end
  local from, time, before = last_start(log)
  if from and FLOOR(time / width) == FLOOR(now() / width) then
    log = log:sub(1, from - 1) .. now() .. ':' .. before + count
  else
    log = log .. (from and ',' or '') .. now() .. ':' .. count
  end
  redis.call('HSET', KEYS.meta, 'starts', log)
  return log, count
end

-- Cuts records down to those that fit in `want_calls`, and returns the calls. See Backlog.java for what runs alone.
local function fit_batches(records)
  local used, room = 0, 0
  for i = 1, #records do
    local failures, losses = (records[i] or ''):match('^1|%d+|(%d+)|(%d+)|')
    local alone = failures ~= '0' or tonumber(losses) >= SUSPECT_AT
    if (alone or room == 0) and used == want_calls then
      return { unpack(records, 1, i - 1) }, used
    elseif alone then
      used = used + 1
    elseif room == 0 then
      used, room = used + 1, batch_size - 1
    else
      room = room - 1
    end
  end
  return records, used
end

-- Returns the ids to claim, their records, and the listener calls that they make.
local function claimable(count)
  local ids = count > 0 and redis.call('ZRANGEBYSCORE', KEYS.due, '-inf', now(), 'LIMIT', 0, count) or {}
  if #ids == 0 then
    return '', ids, 0
  end
  local records = load_records(ids, largest)
  local used = #records
  if batch_size > 1 then
    records, used = fit_batches(records)
  end
  return table.concat(ids, '\n', 1, #records) .. '\n', records, used
end

local function claim_again(session, claimed, from)
  local ids = {}
  for id in session:sub(from):gmatch('[^\n]+') do
    ids[#ids + 1] = id
  end
  if claimed == 0 then
    return '', {}
  end
  from = #ids - claimed + 1
  return table.concat(ids, '\n', from) .. '\n', redis.call('HMGET', KEYS.tasks, unpack(ids, from))
end

-- An idle poll writes nothing. A resend cannot take this way out, since its first copy may have claimed tasks.
if holds_nothing and not resent then
  local due, timer = first_due(), first_timer()
  if due and timer and (math.min(due, timer) == NEVER or math.min(due, timer) > now()) then
    return reply(OK, due, timer)
  end
end

ignore_full_memory()
local session, paused, starts, served = open(consumer, 'paused', 'starts', 'served')
local last, calls_before, claimed, _, from, last_stamp = parse_session(session or '-1|0|0|0|\n')
if number < last then
  -- A copy that was held up on its way. Nobody waits for its reply.
  return reply(OK, 0, 0)
elseif number ~= last and (number ~= last + 1 or stamp ~= last_stamp) then
  -- The lease ran out, a failover lost an exchange, or the consumer has the last one's answer from another master.
  -- What Redis has under the lease goes back, and reports do not count.
  if session and from <= #session then
    redis.call('HSET', KEYS.meta, consumer .. '/' .. number, session)
    redis.call('ZADD', KEYS.timers, 0, consumer .. '/' .. number)
    redis.call('HDEL', KEYS.meta, consumer)
    calls_before = 0
  end
  if not holds_nothing then
    return reply(LOST, 0, 0)
  end
end

local since, served_until = (served or '0|0'):match('(%d+)|(%d+)')
served_since = now() > served_until + 1000 and now() or tonumber(since)

if session then
  redis.call('ZADD', KEYS.timers, now() + lease, consumer)
end
if number == last then
  calls, stamp = calls_before, last_stamp
  return reply(OK, 0, 0, claim_again(session, claimed, from))
end

end_attempts()
flush()
local timer = first_timer() or NEVER
if timer <= now() then
  fire_timers()
  timer = first_timer() or NEVER
end

local other_calls, free_calls, log, used = 0, 0, nil, 0
if max_calls > 0 then
  other_calls = (redis.call('HGET', KEYS.meta, 'calls') or 0) - calls_before
  free_calls = math.max(0, max_calls - other_calls - calls)
  -- Tasks may be claimed ahead only by a consumer that has a call to run them in.
  want_calls = math.min(want_calls, free_calls + (calls + free_calls > 0 and ahead or 0))
end
if permits > 0 then
  log, used = read_starts(starts or '')
  want = math.min(want, permits - used)
end

local ids, records, new_calls = claimable(paused and 0 or math.min(want, want_calls * batch_size))
calls = calls + math.min(new_calls, free_calls, slots - calls)
if calls ~= calls_before then
  redis.call('HINCRBY', KEYS.meta, 'calls', calls - calls_before)
end
stamp = now()
if session or resent or #records > 0 then
  redis.call('HSET', KEYS.meta, consumer,
    number .. '|' .. stamp .. '|' .. calls .. '|' .. #records .. '|' .. trial .. '\n' .. held .. ids)
  if not session then
    redis.call('ZADD', KEYS.timers, now() + lease, consumer)
  end
end
if #records > 0 then
  redis.call('ZREMRANGEBYRANK', KEYS.due, 0, #records - 1)
end
if log and #records + returned > 0 then
  local started
  log, started = log_starts(log, records)
  used = used + started
end

local first = redis.call('ZRANGE', KEYS.due, '0', '0', 'WITHSCORES')
local due = lowest(first) or NEVER
if not paused then
  -- A consumer with work in hand or in sight is back within its lease.
  local busy = held ~= '' or ids ~= '' or due <= now()
  redis.call('HSET', KEYS.meta, 'served', served_since .. '|' .. now() + (busy and lease or 0))
end
local full = max_calls > 0 and other_calls + calls >= max_calls
if paused or full then
  -- Whoever resumes or frees a call wakes the consumers.
  due = NEVER
elseif log and used >= permits then
  due = math.max(due, log:match('^%d+') + per + 1)
end
commit(not full and (calls_freed or calls < calls_before and other_calls + calls_before >= max_calls), first[1])
return reply(OK, due, timer, ids, records)
