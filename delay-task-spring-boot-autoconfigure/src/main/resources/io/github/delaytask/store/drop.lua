-- Deletes a shard with all that it holds. Redis frees the memory in the background.
--
-- Reply: the clock.

redis.call('UNLINK', unpack(KEYS))
return { now_micros() }
