package io.github.delaytask.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import org.redisson.connection.CRC16;

/** Names the keys of a shard. All of this is part of the stored format. */
final class Keys {

    private static final List<String> NAMES =
            List.of("meta", "due", "tasks", "next", "timers", "notes", "dead", "letters", "index");
    private static final int SLOTS = 16384;

    private Keys() {}

    static List<Object> of(String namespace, String tag) {
        return NAMES.stream()
                .<Object>map(name -> namespace + ":{" + tag + "}:" + name)
                .toList();
    }

    /** Replaces each {@code KEYS.name} in a script by its number. */
    static String number(String script) {
        for (int i = 0; i < NAMES.size(); i++) {
            script = script.replace("KEYS." + NAMES.get(i), "KEYS[" + (i + 1) + "]");
        }
        return script;
    }

    /**
     * Returns a shard's hash tag. The first shard's is the queue's name. Each further one gets a suffix that puts it an
     * equal step further round the slots, since plain numbering would often leave a master without a shard.
     */
    static String tag(String queue, int shard, int shards) {
        String first = queue.replace("%", "%25").replace("{", "%7B").replace("}", "%7D");
        if (shard == 0) {
            return first;
        }
        int target = slot(first) + shard * SLOTS / shards;
        for (int salt = 0; ; salt++) {
            String tag = first + "%s" + shard + "." + salt;
            if (Math.floorMod(slot(tag) - target, SLOTS) < 16) {
                return tag;
            }
        }
    }

    private static int slot(String tag) {
        return CRC16.crc16(tag.getBytes(UTF_8)) % SLOTS;
    }
}
