-- Decides whether a write still counts: by its version, and by its place among the writes that transactions staged.
--
-- While an id has staged writes, its note `order:<id>` numbers every write to it and remembers the last one of each
-- kind that took effect. A staged write that is released late gives way to those.

local function read_order(id)
  local note = any_notes() and redis.call('HGET', KEYS.notes, 'order:' .. id)
  return note and cjson.decode(note)
end

local function write_order(id, order)
  if order.staged > 0 then
    redis.call('HSET', KEYS.notes, 'order:' .. id, cjson.encode(order))
  else
    redis.call('HDEL', KEYS.notes, 'order:' .. id)
  end
end

-- `version` is 20 digits that sort as the numbers do, then '/' and the retention.
local function accept_version(id, action, version)
  local note = redis.call('HGET', KEYS.notes, 'version:' .. id)
  local seen, given = note and note:sub(1, 20), version:sub(1, 20)
  if seen and (given < seen or given == seen and action ~= 'cancel') then
    return false
  end
  redis.call('HSET', KEYS.notes, 'version:' .. id, version)
  notes_exist = true
  return true
end

local function superseded(order, place, action, version)
  -- Between two versioned writes the versions have decided already.
  return place < order.plain
    or place < order.versioned and version == ''
    or place < order.wanted and action == 'cancel'
    or place < order.timed and action == 'reschedule'
end

local function change(id, record, action, time, body)
  if action == 'cancel' then
    return cancel(id, record)
  elseif action == 'reschedule' then
    return reschedule(id, record, time, body == 'extra')
  end
  return schedule(id, record, time, body, action == 'add')
end

-- Applies a schedule, add, cancel or reschedule. A staged one brings the id's order and its place in it.
local function apply(id, record, action, version, time, body, order, place)
  if version ~= '' and not accept_version(id, action, version) then
    return action == 'cancel' and 'n' or 's'
  end
  order = order or read_order(id)
  if not order then
    return change(id, record, action, time, body)
  end
  if not place then
    order.last = order.last + 1
    place = order.last
  elseif superseded(order, place, action, version) then
    if not record then
      remove({ id })
    end
    return 'n'
  elseif place < order.moved and action ~= 'cancel' then
    time = order.moved_to
  end

  local result = change(id, record, action, time, body)
  if action == 'cancel' and not record and version == '' and order.scheduled > order.plain then
    result = 'y'
  end
  local function mark(kind)
    order[kind] = math.max(order[kind], place)
  end
  if action == 'schedule' or action == 'cancel' then
    mark(version == '' and 'plain' or 'versioned')
  elseif result ~= 'n' then
    mark('wanted')
  end
  if action == 'reschedule' then
    order.moved, order.moved_to = place, due_time(time)
  end
  if action == 'reschedule' or result == 'c' then
    mark('timed')
  end
  write_order(id, order)
  return result
end

-- Keeps a write until its transaction's outcome is known, or `grace` has passed.
local function stage(key, grace, id, action, version, time, body)
  local order = read_order(id)
    or { staged = 0, last = 0, scheduled = 0, plain = 0, versioned = 0, wanted = 0, timed = 0, moved = 0 }
  order.staged, order.last = order.staged + 1, order.last + 1
  if action == 'schedule' or action == 'add' then
    order.scheduled = order.last
  end
  write_order(id, order)
  notes_exist = true
  time = action == 'cancel' and '' or due_time(time, true)
  redis.call('HSET', KEYS.notes, 'staged:' .. key,
    order.last .. '|' .. action .. '|' .. version .. '|' .. time .. '|' .. id .. '\n' .. body)
  -- A cancel is never applied unasked, so it can wait much longer for a slow release.
  redis.call('ZADD', KEYS.timers, now() + grace + (action == 'cancel' and 3600000 or 0), 'staged:' .. key)
  return 'y'
end

-- Ends a staged write. `outcome` is 'release', 'discard', or 'unknown' once its grace has passed.
local function settle(name, outcome)
  local note = redis.call('HGET', KEYS.notes, name)
  if note then
    local place, action, version, time, id, body = note:match('^(%d+)|(%a+)|([^|]*)|(%d*)|([^\n]*)\n()')
    local order = read_order(id)
    place, spent = tonumber(place), spent + #note
    order.staged = order.staged - 1
    if order.scheduled == place then
      order.scheduled = 0
    end
    if outcome == 'release' or outcome == 'unknown' and action ~= 'cancel' then
      apply(id, current_record(id), action, version, time, note:sub(body), order, place)
      touched[id] = true
    end
    write_order(id, order)
    redis.call('HDEL', KEYS.notes, name)
  end
  redis.call('ZREM', KEYS.timers, name)
  return 'y'
end
