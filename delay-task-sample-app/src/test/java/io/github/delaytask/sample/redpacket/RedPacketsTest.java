package io.github.delaytask.sample.redpacket;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.github.delaytask.sample.SampleCase;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;

class RedPacketsTest extends SampleCase {

    @Test
    void twoHundredTakersGetExactlyAHundredShares() {
        String packet = send(100);

        List<Integer> answers = race(200, n -> grab(packet, "user-" + n));

        assertThat(answers)
                .containsOnly(204, 410)
                .filteredOn(status -> status == 204)
                .hasSize(100);
    }

    @Test
    void secondGrabOfAUserLeavesTheShareToAnother() {
        String packet = send(2);

        assertThat(Stream.of("a", "a", "b", "c").map(taker -> grab(packet, taker)))
                .containsExactly(204, 409, 204, 410);
    }

    @Test
    void closingRefundsExactlyTheRestWhileTakersRace(@Autowired RedPackets packets) {
        String packet = send(1_000_000);
        tester.advance(ofHours(24).minusMinutes(10));
        var won = new AtomicInteger();
        var takers = CompletableFuture.supplyAsync(() -> race(8, n -> {
            int status;
            while ((status = grab(packet, UUID.randomUUID().toString())) == 204) {
                won.incrementAndGet();
            }
            return status;
        }));
        await().atMost(ofMinutes(1)).until(() -> won.get() > 20);

        tester.advance(ofMinutes(10));

        assertThat(takers).succeedsWithin(ofMinutes(1)).isEqualTo(Collections.nCopies(8, 410));
        assertThat(refund(packet)).isEqualTo(1_000_000 - won.get());
        packets.close(new RedPackets.Closing(packet));
        assertThat(refund(packet)).isEqualTo(1_000_000 - won.get());
    }

    private String send(int shares) {
        return json("POST", "/red-packets?shares=" + shares).get("id").asString();
    }

    private int grab(String packet, String taker) {
        return send("POST", "/red-packets/" + packet + "/grabs?user=" + taker).statusCode();
    }

    private int refund(String packet) {
        return json("GET", "/red-packets/" + packet).get("refund").asInt();
    }
}
