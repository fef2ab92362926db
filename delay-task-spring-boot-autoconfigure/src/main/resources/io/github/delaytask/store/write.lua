-- Applies a producer's batch of writes, in order and once.
--
-- Arguments: the producer's name, the batch's number, how long to remember it, whether the batch adds data, whether to
-- count replicas, the grace for staged writes; then for each write its kind ('action|version|staging key'), id, time
-- and body. A large body is given as its index in ARGV.
-- Reply: the clock, whether the shard is new, the replicas to wait for, a letter for each write, and the master's id.
-- If the batch was too much for one script, the letters stop early and the other writes were not applied.

local producer, number, remember = 'producer:' .. argument(), argument(), argument()
local adds_data, count_replicas, grace = argument(), argument(), argument()

-- A replica that leaves may be one that is being promoted, so for this long it is still waited for.
local REPLICA_MEMORY = 10000

local function replicas_to_wait_for(note, master, info)
  if not info then
    return 1
  end
  local _, count = info:gsub('state=online', '')
  local known_master, known, short_since = (note or ''):match('^(%x+)|(%d+)|(%d+)$')
  if master == known_master and count < tonumber(known) then
    short_since = short_since == '0' and now() or short_since
    if now() - short_since < REPLICA_MEMORY then
      redis.call('HSET', KEYS.meta, 'replicas', master .. '|' .. known .. '|' .. short_since)
      return tonumber(known)
    end
  end
  redis.call('HSET', KEYS.meta, 'replicas', master .. '|' .. count .. '|0')
  return count
end

local function delete_letter(key)
  redis.call('HDEL', KEYS.letters, 'record:' .. key, 'error:' .. key)
  redis.call('ZREM', KEYS.index, key)
  return redis.call('ZREM', KEYS.dead, key) == 1 and 'y' or 'n'
end

local function replay(id, record, key)
  local letter = not record and redis.call('HGET', KEYS.letters, 'record:' .. key)
  if not letter then
    return 'n'
  end
  local due = due_time('+0')
  enqueue(id, due, revise(letter, { due = due, failures = 0, losses = 0 }))
  flush()
  return delete_letter(key)
end

local resumed = false

local function operate(action, id, record, body)
  if action == 'release' or action == 'discard' then
    return settle('staged:' .. body, action)
  elseif action == 'replay' then
    return replay(id, record, body)
  elseif action == 'delete' then
    return delete_letter(body)
  elseif action == 'purge' then
    return record and redis.call('ZSCORE', KEYS.due, id) and cancel(id, record) or 'n'
  elseif action == 'pause' then
    redis.call('HSET', KEYS.meta, 'paused', 1)
  elseif action == 'resume' then
    resumed = redis.call('HDEL', KEYS.meta, 'paused') == 1
  end
  return 'y'
end

local function apply_batch()
  local ids, results = {}, {}
  for i = 1, (#ARGS - position) / 4 do
    ids[i] = ARGS[position + i * 4 - 2]
  end
  local records = load_records(ids, largest)
  local kind, action, version, key, on_task
  for i = 1, #records do
    local at = position + i * 4
    local id, time, body, record = ids[i], ARGS[at - 1], ARGV[ARGS[at]] or ARGS[at], records[i]
    if ARGS[at - 3] ~= kind then
      kind = ARGS[at - 3]
      action, version, key = kind:match('^(%a+)|([^|]*)|(.*)')
      on_task = action == 'schedule' or action == 'add' or action == 'cancel' or action == 'reschedule'
    end
    if touched[id] then
      record = current_record(id)
    end
    if key ~= '' then
      results[i] = stage(key, grace, id, action, version, time, body)
    elseif on_task then
      results[i] = apply(id, record, action, version, time, body)
    else
      results[i] = operate(action, id, record, body)
    end
    touched[id] = true
    if exhausted() then
      break
    end
  end
  return table.concat(results)
end

if adds_data then
  redis.call('HSETNX', KEYS.meta, 'format', '1')
else
  ignore_full_memory()
end
local session, replicas = open(producer, 'replicas')
local last, results = (session or '0|0|'):match('^(%d+)|%d+|(.*)')
if number < tonumber(last) then
  -- A copy that was held up on its way. Nobody waits for its reply.
  return { now_micros(), created, 0, '', '' }
elseif number > tonumber(last) then
  results = apply_batch()
end
-- A resend writes this again, because WAIT covers only the writes of its own connection.
redis.call('HSET', KEYS.meta, producer, number .. '|' .. now() + remember .. '|' .. results)
if not session then
  redis.call('ZADD', KEYS.timers, now() + remember, producer)
  -- Clears away earlier producers, also in a queue that nobody consumes.
  fire_timers()
end
commit(resumed or calls_freed)
if not count_replicas then
  return { now_micros(), created, 0, results, '' }
end
local master, info = replication()
return { now_micros(), created, replicas_to_wait_for(replicas, master, info), results, master }
