package io.github.delaytask.testing;

import static io.github.delaytask.testing.Patience.awaiting;
import static io.github.delaytask.testing.RedisProcess.HOST;

import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.redisson.config.Config;
import org.redisson.config.ReadMode;
import redis.clients.jedis.exceptions.JedisDataException;

/** A master, its replicas and three sentinels. */
public final class SentinelGroup implements AutoCloseable {

    public static final String MASTER_NAME = "main";

    private final List<RedisProcess> nodes;
    private final List<RedisProcess> sentinels;

    SentinelGroup(int replicas, Duration downAfter, String... extraArgs) {
        nodes = Stream.generate(() -> RedisProcess.start(extraArgs))
                .limit(1 + replicas)
                .toList();
        sentinels =
                Stream.generate(() -> RedisProcess.start("--sentinel")).limit(3).toList();
        String masterPort = String.valueOf(nodes.get(0).port());
        for (RedisProcess replica : nodes.subList(1, nodes.size())) {
            replica.command("REPLICAOF", HOST, masterPort);
            replica.command("CONFIG", "REWRITE");
        }
        // A sentinel looks for replicas at once and then only every ten seconds.
        awaitReplicas(replicas);
        for (RedisProcess sentinel : sentinels) {
            sentinel.command("SENTINEL", "MONITOR", MASTER_NAME, HOST, masterPort, "2");
            sentinel.command("SENTINEL", "SET", MASTER_NAME, "down-after-milliseconds", "" + downAfter.toMillis());
            sentinel.command("SENTINEL", "SET", MASTER_NAME, "failover-timeout", "5000");
        }
        for (RedisProcess sentinel : sentinels) {
            awaiting(sentinel + " knows its group")
                    .until(() -> sentinel.text("INFO", "sentinel").contains("slaves=" + replicas + ",sentinels=3"));
        }
    }

    /** Starts a group that fails over when its master has been silent for two seconds. */
    public static SentinelGroup start(int replicas, String... extraArgs) {
        return new SentinelGroup(replicas, Duration.ofSeconds(2), extraArgs);
    }

    /** Returns the master and the replicas, in the order in which they were started. */
    public List<RedisProcess> nodes() {
        return nodes;
    }

    public List<RedisProcess> sentinels() {
        return sentinels;
    }

    /** Returns the node that the sentinels call the master, which is a dead one until they have failed over. */
    public RedisProcess master() {
        String address = liveSentinel().text("SENTINEL", "GET-MASTER-ADDR-BY-NAME", MASTER_NAME);
        return nodes.stream()
                .filter(node -> address.endsWith(" " + node.port() + "]"))
                .findFirst()
                .orElseThrow();
    }

    /** Promotes a replica while the master is healthy, and returns the new master. */
    public RedisProcess forceFailover() {
        RedisProcess old = master();
        // Sentinel refuses while a failover is in progress or no replica has caught up.
        awaiting("a failover starts")
                .ignoreException(JedisDataException.class)
                .until(() -> liveSentinel().text("SENTINEL", "FAILOVER", MASTER_NAME), "OK"::equals);
        return awaitMasterOtherThan(old);
    }

    /** Waits until the sentinels have replaced a master, and returns its successor. */
    public RedisProcess awaitMasterOtherThan(RedisProcess old) {
        return awaiting("a master other than " + old).until(this::master, master -> !master.equals(old));
    }

    /** Waits until so many replicas are in step with a master. */
    public void awaitReplicas(int count) {
        awaiting(count + " replicas are online")
                .until(() -> nodes.stream()
                        .filter(RedisProcess::isAlive)
                        .map(node -> node.text("INFO", "replication").lines())
                        .anyMatch(lines -> lines.filter(line -> line.contains("state=online"))
                                        .count()
                                >= count));
    }

    /** Returns the {@code redisson.*=...} pairs that connect to this group. */
    public String[] properties() {
        return new String[] {
            "redisson.sentinel-addresses=" + String.join(",", addresses()), "redisson.master-name=" + MASTER_NAME
        };
    }

    /** Returns a new Redisson configuration that connects to this group. */
    public Config config() {
        var config = new Config();
        config.useSentinelServers()
                .setMasterName(MASTER_NAME)
                .addSentinelAddress(addresses())
                .setReadMode(ReadMode.MASTER)
                .setMasterConnectionMinimumIdleSize(2)
                .setSlaveConnectionMinimumIdleSize(1);
        return config;
    }

    @Override
    public void close() {
        sentinels.forEach(RedisProcess::close);
        nodes.forEach(RedisProcess::close);
    }

    private String[] addresses() {
        return sentinels.stream().map(RedisProcess::address).toArray(String[]::new);
    }

    private RedisProcess liveSentinel() {
        return sentinels.stream().filter(RedisProcess::isAlive).findFirst().orElseThrow();
    }
}
