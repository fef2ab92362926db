package io.github.delaytask.engine;

import io.github.delaytask.testing.TestRedis;
import java.util.stream.Stream;
import org.redisson.Redisson;

/** Connects a child process to the Redis and the namespace of its test. */
final class Instance {

    private Instance() {}

    static String[] arguments(TestRedis redis, String namespace, String... more) {
        return Stream.concat(Stream.of(redis.config().useSingleServer().getAddress(), namespace), Stream.of(more))
                .toArray(String[]::new);
    }

    static Node connect(String[] args) {
        return new Node(Redisson.create(TestRedis.configFor(args[0])), args[1]);
    }
}
