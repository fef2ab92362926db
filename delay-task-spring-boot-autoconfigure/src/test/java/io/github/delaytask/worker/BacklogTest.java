package io.github.delaytask.worker;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.delaytask.engine.EngineCase;
import io.github.delaytask.store.Claim;
import io.github.delaytask.store.Session;
import java.util.Objects;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Plays a consumer's steps in a fixed order, with made-up times. */
class BacklogTest extends EngineCase {

    private static final long PATIENCE = 100;

    private final Backlog backlog = new Backlog(1, new Trial(new Semaphore(1)));

    @Test
    void tasksThatArriveAfterEarlierOnesWentBackFollowThem() {
        queue().scheduleAll(tasks(4));
        Lease lease = new Lease(node.stores.existing(QUEUE).shards().get(0), settings.build(), 1);
        receive(lease, lease.begin(2, 0, 0, null, 0), 0);

        long late = PATIENCE + 1;
        Session.Exchange onItsWay = lease.begin(2, 0, 0, null, late);
        assertThat(backlog.giveBack(late, false)).isTrue();
        receive(lease, onItsWay, late);
        assertThat(backlog.size()).isZero();

        receive(lease, lease.begin(4, 0, 0, null, late), late);
        assertThat(Stream.generate(backlog::poll).takeWhile(Objects::nonNull).flatMap(job -> job.claims.stream()))
                .map(Claim::id)
                .containsExactly("t0", "t1", "t2", "t3");
    }

    private void receive(Lease lease, Session.Exchange exchange, long now) {
        Session.Answer answer = exchange.send().join();
        lease.answered(exchange, answer, now, true);
        backlog.add(lease, answer.claims(), lease.staleAt(now, PATIENCE));
        backlog.giveBack(now, false);
    }
}
