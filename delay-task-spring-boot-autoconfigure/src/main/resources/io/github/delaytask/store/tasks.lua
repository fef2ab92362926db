-- The changes to tasks that write.lua and exchange.lua share.
--
-- A task is pending if its id is in `due`, and running if it is only in `tasks`. For a running task, `next` may hold
-- a successor's record, or an empty string if it was cancelled.

local shards, channel, tag = argument(), argument(), argument()

-- Every key keeps this entry, because a script that touches a missing key while its slot moves is aborted half-way.
-- No id is blank, and its length keeps Redis from storing a small key as a list that it scans.
local ANCHOR = string.rep(' ', 65)

local created, largest, stored_largest = 0, 1, 1

-- Creates the shard if it is new. Returns the named session, and the further fields of `meta` that were asked for.
local function open(...)
  local meta = redis.call('HMGET', KEYS.meta, 'shards', 'largest', ...)
  if not meta[1] then
    created = 1
    redis.call('HSET', KEYS.tasks, ANCHOR, '')
    redis.call('HSET', KEYS.next, ANCHOR, '')
    redis.call('HSET', KEYS.notes, ANCHOR, '')
    redis.call('HSET', KEYS.letters, ANCHOR, '')
    redis.call('ZADD', KEYS.due, '+inf', ANCHOR)
    redis.call('ZADD', KEYS.timers, '+inf', ANCHOR)
    redis.call('ZADD', KEYS.dead, '+inf', ANCHOR)
    redis.call('ZADD', KEYS.index, 0, ANCHOR)
    redis.call('HSET', KEYS.meta, ANCHOR, '', 'format', 1, 'shards', shards)
  elseif meta[1] ~= shards then
    error('WRONGSHARDS the queue is now stored with ' .. meta[1] .. ' shards; restart this process', 0)
  end
  stored_largest = tonumber(meta[2]) or 1
  largest = stored_largest
  return unpack(meta, 3)
end

-- A full Redis refuses a script only at its first write, and only if that can grow memory.
local function ignore_full_memory()
  redis.call('HDEL', KEYS.meta, '')
end

-- Turns '+delay' or an instant into a due time that is never early, and not in the past unless `keep_past`.
local due_times = {}
local function due_time(time, keep_past)
  local due = due_times[time]
  if due then
    return due
  elseif time:byte() == 43 then
    due = (time == '+0' and now() or math.ceil(now_micros() / 1000) + time:sub(2)) .. ''
    due_times[time] = due
    return due
  end
  return (keep_past or tonumber(time) * 1000 > now_micros()) and time or due_time('+0')
end

-- Records ------------------------------------------------------------------------------------------------------------

-- Returns nil for a record of another format.
local function parse(record)
  local due, failures, losses, tick, expires, recurrence, rest =
    record:match('^1|(%d+)|(%d+)|(%d+)|([^|]*)|(%d*)|([^|]*)|()')
  return due and {
    due = due, failures = failures, losses = losses, tick = tick, expires = expires, recurrence = recurrence, rest = rest,
  }
end

-- Returns the record with some fields changed. One of another format stays as it is.
local function revise(record, changes)
  local old = parse(record)
  if not old then
    return record
  end
  return '1|' .. (changes.due or old.due) .. '|' .. (changes.failures or old.failures) .. '|'
    .. (changes.losses or old.losses) .. '|' .. (changes.tick or old.tick) .. '|' .. old.expires .. '|'
    .. (changes.recurrence or old.recurrence) .. '|' .. record:sub(old.rest)
end

local function due_of(record)
  return record:match('^1|(%d+)|') or due_time('+0')
end

-- If both have the same recurrence, returns the new record at the old one's tick.
local function carry_tick(new, old)
  local wanted = parse(new)
  local current = wanted and wanted.recurrence ~= '' and parse(old)
  if current and current.recurrence == wanted.recurrence then
    return revise(new, { due = current.due, failures = current.failures, losses = current.losses, tick = current.tick })
  end
end

-- Buffered writes ----------------------------------------------------------------------------------------------------

local new_records, record_count, new_scores, score_count = {}, 0, {}, 0
local touched, any_enqueued, spent = {}, false, 0

local function flush()
  if record_count > 0 then
    redis.call('HSET', KEYS.tasks, unpack(new_records, 1, record_count))
  end
  if score_count > 0 then
    redis.call('ZADD', KEYS.due, unpack(new_scores, 1, score_count))
  end
  record_count, score_count = 0, 0
end

-- Makes a task pending. Without a record, the stored one stays.
local function enqueue(id, due, record)
  if record then
    local size = #record
    new_records[record_count + 1], new_records[record_count + 2] = id, record
    record_count, spent = record_count + 2, spent + size
    if size > largest then
      largest = size
    end
  end
  new_scores[score_count + 1], new_scores[score_count + 2] = due, id
  score_count, spent, touched[id], any_enqueued = score_count + 2, spent + 1000, true, true
  if score_count == 1000 then
    flush()
  end
end

local function exhausted()
  return spent > 2 * BYTES
end

local function current_record(id)
  flush()
  return redis.call('HGET', KEYS.tasks, id)
end

-- Sends what is buffered, and wakes the consumers if `wake`, or if this script put the first task in line.
local function commit(wake, first_id)
  flush()
  if largest > stored_largest then
    redis.call('HSET', KEYS.meta, 'largest', largest)
  end
  if wake or any_enqueued and touched[first_id or redis.call('ZRANGE', KEYS.due, '0', '0')[1] or ''] then
    -- An ACL user may lack the right to publish. Polling covers for that.
    redis.pcall('PUBLISH', channel, tag)
  end
end

-- The end of a task, and of an attempt -------------------------------------------------------------------------------

local notes_exist, successors_exist

local function any_notes()
  if notes_exist == nil then
    notes_exist = redis.call('HLEN', KEYS.notes) > 1
  end
  return notes_exist
end

local function any_successors()
  if successors_exist == nil then
    successors_exist = redis.call('HLEN', KEYS.next) > 1
  end
  return successors_exist
end

-- Deletes tasks that are not in `due`, and starts the retention of their versions.
local function remove(ids)
  redis.call('HDEL', KEYS.tasks, unpack(ids))
  if any_notes() then
    local names, timers = {}, {}
    for i = 1, #ids do
      names[i] = 'version:' .. ids[i]
    end
    for i, note in ipairs(redis.call('HMGET', KEYS.notes, unpack(names))) do
      if note then
        timers[#timers + 1] = due_time('+' .. note:sub(22))
        timers[#timers + 1] = names[i]
      end
    end
    if #timers > 0 then
      redis.call('ZADD', KEYS.timers, unpack(timers))
    end
  end
end

local function successor_of(id)
  return any_successors() and redis.call('HGET', KEYS.next, id)
end

local function past_last_tick(record)
  local due, expires = record:match('^1|(%d+)|%d+|%d+|[^|]*|(%d+)|[^|]')
  return due and tonumber(due) > tonumber(expires)
end

-- Ends a running task's attempt. Its successor follows; else it is pending again at `due`, or without that, gone.
local function conclude(id, successor, due, record)
  if successor and successor ~= '' then
    record = due and carry_tick(successor, record or current_record(id) or '') or successor
    due = due_of(record)
  end
  if due and successor ~= '' and not (record and past_last_tick(record)) then
    enqueue(id, due, record)
  else
    remove({ id })
  end
  if successor then
    redis.call('HDEL', KEYS.next, id)
  end
end

-- Callers' writes. `record` is what `tasks` holds for the id. Each returns the letter of its result. ------------------

local function set_successor(id, record, successor)
  local running = parse(record)
  if running and running.recurrence ~= '' and not carry_tick(successor, record) then
    -- The recurrence ends here, so registering it again starts afresh.
    redis.call('HSET', KEYS.tasks, id, revise(record, { recurrence = '' }))
  end
  redis.call('HSET', KEYS.next, id, successor)
  successors_exist = true
end

-- `body` is a record from its `tick` field on. A recurring task with an empty anchor is anchored at its due time.
local function schedule(id, record, time, body, if_absent)
  local start = body:byte()
  local due = due_time(time, start ~= 124)
  local new = '1|' .. due .. '|0|0|' .. (start == 44 and due or '') .. body
  if not record then
    enqueue(id, due, new)
    return 'c'
  elseif redis.call('ZSCORE', KEYS.due, id) then
    new = carry_tick(new, record) or new
    if if_absent or new == record and start ~= 124 then
      return 'k'
    end
    enqueue(id, due_of(new), new)
    return 'r'
  end
  local successor = successor_of(id)
  if if_absent and successor ~= '' or not successor and carry_tick(new, record) == record then
    return 'k'
  end
  set_successor(id, record, new)
  return successor and successor ~= '' and 'r' or 'c'
end

local function cancel(id, record)
  if record and redis.call('ZREM', KEYS.due, id) == 0 then
    set_successor(id, record, '')
    return 'n'
  end
  remove({ id })
  return record and 'y' or 'n'
end

-- Returns the `tick` field for an extra run, after which the tick that was next still follows. See Tick.java.
local function extra_tick(record, due)
  local anchor, rest = record:match('^1|%d+|0|%d+|(%d+),0(,[^|]*)|%d*|[^|]')
  return anchor and tonumber(anchor) > tonumber(due) and anchor .. ',' .. due .. rest or nil
end

local function reschedule(id, record, time, extra)
  if not record then
    return 'n'
  end
  local due = due_time(time)
  if redis.call('ZSCORE', KEYS.due, id) then
    enqueue(id, due, revise(record, { due = due, tick = extra and extra_tick(record, due) or nil }))
    return 'y'
  end
  local successor = successor_of(id)
  if not successor or successor == '' or carry_tick(successor, record) then
    return 'n'
  end
  set_successor(id, record, revise(successor, { due = due }))
  return 'y'
end
