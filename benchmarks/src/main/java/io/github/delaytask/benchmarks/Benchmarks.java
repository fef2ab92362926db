package io.github.delaytask.benchmarks;

import io.github.delaytask.testing.RedisProcess;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Runs the workloads named in its argument, separated by commas. "peers", "features" and "all" name groups. */
public final class Benchmarks {

    private static final int ROUNDS = Integer.getInteger("rounds", 3);

    private Benchmarks() {}

    public static void main(String[] args) throws Exception {
        List<String> wanted = List.of(args[0].split(",", -1));
        try (RedisProcess redis = RedisProcess.start();
                BullMq bullMq = new BullMq(redis)) {
            Map<String, Supplier<Contender>> peers = new LinkedHashMap<>();
            if (!wanted.contains("alone")) {
                peers.put("RDelayedQueue", () -> new RedissonDelayedQueue(redis));
                peers.put("BullMQ", bullMq::open);
            }
            Report compared = new Report(List.copyOf(peers.keySet()));
            Report own = new Report(List.of());
            Map<String, Runnable> sideBySide = new SideBySide(redis, compared, peers).workloads();
            Map<String, Runnable> features = new Features(redis, own).workloads();
            List<String> known = Stream.of(
                            List.of("all", "peers", "features", "alone"), sideBySide.keySet(), features.keySet())
                    .flatMap(Collection::stream)
                    .toList();
            if (!known.containsAll(wanted)) {
                throw new IllegalArgumentException("The workloads are " + known + ", not " + wanted);
            }
            run("peers", sideBySide, wanted, compared);
            run("features", features, wanted, own);
        }
    }

    private static void run(String group, Map<String, Runnable> workloads, List<String> wanted, Report report) {
        if (!wanted.contains("all") && !wanted.contains(group)) {
            workloads.keySet().retainAll(wanted);
        }
        if (workloads.isEmpty()) {
            return;
        }
        // One run compiles the code that all share. The medians absorb a slow first round of the rest.
        report.recording(false);
        workloads.values().iterator().next().run();
        report.recording(true);
        System.out.println();
        report.printHeader();
        for (Runnable workload : workloads.values()) {
            for (int round = 0; round < ROUNDS; round++) {
                workload.run();
            }
            report.printRows();
        }
    }
}
