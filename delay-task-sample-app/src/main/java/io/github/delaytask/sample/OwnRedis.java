package io.github.delaytask.sample;

import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.Environment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.util.StringUtils;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisException;
import redis.embedded.core.ExecutableProvider;

/** Runs a Redis for the sample if none is configured. A real application has no need of this. */
final class OwnRedis implements ApplicationContextInitializer<ConfigurableApplicationContext> {

    private static final Logger log = LoggerFactory.getLogger(OwnRedis.class);

    private static final String HOST = "127.0.0.1";

    private static final List<String> ADDRESSES = List.of(
            "redisson.address",
            "redisson.sentinel-addresses",
            "redisson.cluster-addresses",
            "spring.data.redis.host",
            "spring.data.redis.port",
            "spring.data.redis.url",
            "spring.data.redis.sentinel.nodes",
            "spring.data.redis.cluster.nodes",
            "spring.data.redis.masterreplica.nodes");

    @Override
    public void initialize(ConfigurableApplicationContext context) {
        ConfigurableEnvironment environment = context.getEnvironment();
        if (hasAddress(environment)) {
            return;
        }
        Path folder = Path.of(environment.getRequiredProperty("sample.redis-folder"));
        try {
            int port = run(Files.createDirectories(folder).toRealPath());
            environment
                    .getPropertySources()
                    .addFirst(new MapPropertySource("ownRedis", Map.of("redisson.address", HOST + ":" + port)));
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(
                    "Could not run a Redis in " + folder + ". Set redisson.address to use one of yours.", e);
        }
    }

    static boolean hasAddress(Environment environment) {
        Binder binder = Binder.get(environment);
        return ADDRESSES.stream()
                .flatMap(name -> binder.bind(name, Bindable.listOf(String.class)).orElseGet(List::of).stream())
                .anyMatch(StringUtils::hasText);
    }

    private static int run(Path folder) throws IOException, InterruptedException {
        Path portFile = folder.resolve("port");
        // The system frees this lock however the process ends.
        var lock = FileChannel.open(folder.resolve("lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        if (lock.tryLock() == null) {
            throw new IllegalStateException("Another sample is using the Redis in " + folder
                    + ". Stop it, share its Redis with --redisson.address, or choose another --sample.redis-folder.");
        }
        int last = Files.exists(portFile) ? Integer.parseInt(Files.readString(portFile)) : 0;
        // A sample that was killed has left its server running, and two must never write to one folder.
        int port = last != 0 && serves(last, folder) ? last : start(folder, portFile);
        // These handlers run after the context has closed, and with it the consumers and the client.
        SpringApplication.getShutdownHandlers().add(() -> stop(port, lock));
        log.info("No Redis is configured, so the sample runs its own on {}:{}, with data in {}", HOST, port, folder);
        return port;
    }

    private static int start(Path folder, Path portFile) throws IOException, InterruptedException {
        int port;
        try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = socket.getLocalPort();
        }
        Files.writeString(portFile, Integer.toString(port));
        var command = new ArrayList<>(List.of(executable().getAbsolutePath(), "--bind", HOST, "--port", "" + port));
        command.addAll(List.of("--appendonly", "yes", "--logfile", "redis.log", "--pidfile", "redis.pid"));
        // A daemon leaves the terminal's process group, so Ctrl-C does not stop it before the consumers.
        command.addAll(List.of("--daemonize", "yes"));
        new ProcessBuilder(command).directory(folder.toFile()).inheritIO().start();
        Instant deadline = Instant.now().plusSeconds(30);
        while (!serves(port, folder)) {
            if (Instant.now().isAfter(deadline)) {
                throw new IOException("redis-server does not answer. See " + folder.resolve("redis.log"));
            }
            Thread.sleep(50);
        }
        return port;
    }

    private static boolean serves(int port, Path folder) {
        try (var redis = new Jedis(HOST, port)) {
            return folder.toString().equals(redis.configGet("dir").get("dir"))
                    && redis.ping().equals("PONG");
        } catch (JedisException notThere) {
            return false;
        }
    }

    private static void stop(int port, FileChannel lock) {
        try (lock;
                var redis = new Jedis(HOST, port)) {
            redis.shutdown();
            log.info("The sample's Redis has stopped");
        } catch (IOException | JedisException e) {
            log.warn("Could not stop the sample's Redis on port {}", port, e);
        }
    }

    private static File executable() throws IOException {
        try {
            return ExecutableProvider.newExecutableInPath("redis-server").get();
        } catch (FileNotFoundException notInstalled) {
            return ExecutableProvider.newJarResourceProvider().get();
        }
    }
}
