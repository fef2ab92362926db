package io.github.delaytask.benchmarks;

import java.util.concurrent.CompletableFuture;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** Times work. */
final class Clock {

    private Clock() {}

    static double seconds(Runnable work) {
        long start = System.nanoTime();
        work.run();
        return (System.nanoTime() - start) / 1e9;
    }

    /** Returns calls a second, when each of so many threads makes {@code each} calls. */
    static double rate(int threads, int each, IntConsumer call) {
        return threads
                * each
                / seconds(() -> IntStream.range(0, threads)
                        .mapToObj(thread -> CompletableFuture.runAsync(
                                () -> IntStream.range(thread * each, (thread + 1) * each)
                                        .forEach(call),
                                work -> new Thread(work).start()))
                        .toList()
                        .forEach(CompletableFuture::join));
    }

    static double cpuMicros(ProcessHandle process) {
        return (double) process.info().totalCpuDuration().orElseThrow().toNanos() / 1000;
    }

    static void sleep(long millis) {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }
}
