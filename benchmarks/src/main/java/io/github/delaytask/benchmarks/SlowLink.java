package io.github.delaytask.benchmarks;

import io.github.delaytask.testing.RedisProcess;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.locks.LockSupport;

/** A loopback proxy that holds each request for a millisecond. */
final class SlowLink implements AutoCloseable {

    private final ServerSocket server;

    SlowLink(RedisProcess redis) {
        try {
            server = new ServerSocket(0, 100, InetAddress.getLoopbackAddress());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        inBackground(server, () -> {
            while (true) {
                Socket client = server.accept();
                Socket target = new Socket(InetAddress.getLoopbackAddress(), redis.port());
                inBackground(target, () -> copy(client, target, 1_000_000));
                inBackground(client, () -> copy(target, client, 0));
            }
        });
    }

    String address() {
        return "redis://127.0.0.1:" + server.getLocalPort();
    }

    @Override
    public void close() {
        inBackground(server, () -> {});
    }

    private interface Work {
        void run() throws IOException;
    }

    private static void copy(Socket from, Socket to, long delayNanos) throws IOException {
        to.setTcpNoDelay(true);
        byte[] buffer = new byte[1 << 20];
        for (int read; (read = from.getInputStream().read(buffer)) > 0; ) {
            LockSupport.parkNanos(delayNanos);
            to.getOutputStream().write(buffer, 0, read);
        }
    }

    private static void inBackground(Closeable resource, Work work) {
        Thread thread = new Thread(() -> {
            try (resource) {
                work.run();
            } catch (IOException e) {
                // The other side has closed.
            }
        });
        thread.setDaemon(true);
        thread.start();
    }
}
