package io.github.delaytask.sample.redpacket;

import io.github.delaytask.DelayListener;
import io.github.delaytask.DelayTaskQueue;
import io.github.delaytask.DistributedCounters;
import io.github.delaytask.TaskRequest;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.convert.DurationUnit;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.http.HttpStatus;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.util.Assert;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/**
 * Each user may grab one share of a packet, and what is left when it closes is refunded. The counter turns the crowd
 * away before it reaches the database. The row keeps the books, because a share taken from the counter is not given
 * back by a rollback or a crash.
 */
@RestController
@RequestMapping("/red-packets")
class RedPackets {

    /** The refund is null while the packet is open. */
    record Packet(
            String id, int shares, int taken, @Nullable Integer refund) {}

    record Closing(String packetId) {}

    private final JdbcClient db;
    private final TransactionTemplate transaction;
    private final DistributedCounters counters;
    private final DelayTaskQueue<Closing> closings;
    private final Duration closeAfter;

    RedPackets(
            JdbcClient db,
            TransactionTemplate transaction,
            DistributedCounters counters,
            DelayTaskQueue<Closing> closings,
            @Value("${sample.red-packet.close-after}") @DurationUnit(ChronoUnit.SECONDS) Duration closeAfter) {
        this.db = db;
        this.transaction = transaction;
        this.counters = counters;
        this.closings = closings;
        this.closeAfter = closeAfter;
    }

    @PostMapping
    @Transactional
    Packet send(@RequestParam int shares) {
        Assert.isTrue(shares > 0, "shares must be at least 1");
        String id = UUID.randomUUID().toString();
        db.sql("insert into red_packet (id, shares) values (?, ?)")
                .params(id, shares)
                .update();
        counters.init(stock(id), shares, closeAfter.plusDays(1));
        closings.schedule(TaskRequest.of(new Closing(id)).id(id).in(closeAfter));
        return get(id);
    }

    @PostMapping("/{id}/grabs")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void grab(@PathVariable String id, @RequestParam String user) {
        if (!counters.tryTake(stock(id), 1)) {
            throw nothingLeft();
        }
        try {
            transaction.executeWithoutResult(status -> book(id, user));
        } catch (RuntimeException e) {
            counters.add(stock(id), 1);
            throw e instanceof DuplicateKeyException
                    ? new ResponseStatusException(HttpStatus.CONFLICT, "This user has a share already")
                    : e;
        }
    }

    @GetMapping("/{id}")
    Packet get(@PathVariable String id) {
        return db.sql("select * from red_packet where id = ?")
                .param(id)
                .query(Packet.class)
                .optional()
                .orElseThrow(() -> new ResponseStatusException(HttpStatus.NOT_FOUND, "There is no such packet"));
    }

    /** The refund is not what {@code takeAll} returns: after a crash between the two lines, a retry would get 0. */
    @DelayListener("red-packet")
    void close(Closing task) {
        counters.takeAll(stock(task.packetId()));
        db.sql("update red_packet set refund = shares - taken where id = ? and refund is null")
                .param(task.packetId())
                .update();
    }

    private void book(String id, String user) {
        if (db.sql("update red_packet set taken = taken + 1 where id = ? and refund is null and taken < shares")
                        .param(id)
                        .update()
                == 0) {
            throw nothingLeft();
        }
        db.sql("insert into red_packet_grab values (?, ?)").params(id, user).update();
    }

    private static String stock(String id) {
        return "red-packet:" + id;
    }

    private static ResponseStatusException nothingLeft() {
        return new ResponseStatusException(HttpStatus.GONE, "The packet is empty, closed or unknown");
    }
}
