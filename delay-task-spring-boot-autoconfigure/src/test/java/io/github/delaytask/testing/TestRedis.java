package io.github.delaytask.testing;

import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.springframework.util.function.SingletonSupplier;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.GenericContainer;

/**
 * The Redis topologies that all tests of a JVM share, each started on first use. Keep to a namespace of your own and
 * break nothing here: for faults, start a {@link RedisProcess}, {@link SentinelGroup} or {@link ClusterGroup}.
 */
public final class TestRedis {

    /** Long enough that a loaded machine causes no failover. */
    private static final Duration FAILURE_TIMEOUT = Duration.ofSeconds(60);

    private static final Supplier<TestRedis> SINGLE = SingletonSupplier.of(TestRedis::startSingle);
    private static final Supplier<TestRedis> SENTINEL = SingletonSupplier.of(TestRedis::startSentinel);
    private static final Supplier<TestRedis> CLUSTER = SingletonSupplier.of(TestRedis::startCluster);

    private final String name;
    private final String[] properties;
    private final Supplier<Config> config;
    private final List<RedisProcess> nodes;
    private final Supplier<RedissonClient> client;

    private TestRedis(String name, String[] properties, Supplier<Config> config, List<RedisProcess> nodes) {
        this.name = name;
        this.properties = properties;
        this.config = config;
        this.nodes = nodes;
        client = SingletonSupplier.of(() -> Redisson.create(config.get()));
    }

    /** One server: a container where Docker answers and no executable is chosen, else a local process. */
    public static TestRedis single() {
        return SINGLE.get();
    }

    /** A master, one replica and three sentinels. */
    public static TestRedis sentinel() {
        return SENTINEL.get();
    }

    /** Three masters. */
    public static TestRedis cluster() {
        return CLUSTER.get();
    }

    /** Returns a new Redisson configuration for one server, such as a {@link RedisProcess}. */
    public static Config configFor(String address) {
        var config = new Config();
        config.useSingleServer().setAddress(address).setConnectionMinimumIdleSize(2);
        return config;
    }

    /** Returns the {@code redisson.*=...} pairs that connect to this topology. */
    public String[] properties() {
        return properties.clone();
    }

    /** Returns a new configuration, for a client of your own. */
    public Config config() {
        return config.get();
    }

    /** Returns the shared client. Never shut it down: as a bean, it needs {@code destroyMethod = ""}. */
    public RedissonClient client() {
        return client.get();
    }

    /** Returns the servers that hold data, masters first, or none if Redis runs in a container. */
    public List<RedisProcess> nodes() {
        return nodes;
    }

    @Override
    public String toString() {
        return name;
    }

    private static TestRedis startSingle() {
        if (System.getProperty(RedisProcess.EXECUTABLE_PROPERTY, "").isEmpty()
                && DockerClientFactory.instance().isDockerAvailable()) {
            GenericContainer<?> container = new GenericContainer<>("redis:7-alpine").withExposedPorts(6379);
            container.start();
            return singleAt("redis://" + container.getHost() + ":" + container.getFirstMappedPort(), List.of());
        }
        RedisProcess server = RedisProcess.start();
        return singleAt(server.address(), closedAtExit(List.of(server)));
    }

    private static TestRedis singleAt(String address, List<RedisProcess> nodes) {
        return new TestRedis("single", new String[] {"redisson.address=" + address}, () -> configFor(address), nodes);
    }

    private static TestRedis startSentinel() {
        var group = new SentinelGroup(1, FAILURE_TIMEOUT);
        closedAtExit(group.sentinels());
        return new TestRedis("sentinel", group.properties(), group::config, closedAtExit(group.nodes()));
    }

    private static TestRedis startCluster() {
        var group = new ClusterGroup(3, 0, FAILURE_TIMEOUT);
        return new TestRedis("cluster", group.properties(), group::config, closedAtExit(group.nodes()));
    }

    private static List<RedisProcess> closedAtExit(List<RedisProcess> servers) {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> servers.forEach(RedisProcess::close)));
        return servers;
    }
}
