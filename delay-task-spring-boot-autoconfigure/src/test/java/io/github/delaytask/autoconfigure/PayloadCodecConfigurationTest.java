package io.github.delaytask.autoconfigure;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatException;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.SerializationFeature;
import io.github.delaytask.PayloadCodec;
import java.lang.reflect.Type;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.core.ParameterizedTypeReference;
import tools.jackson.databind.json.JsonMapper;

class PayloadCodecConfigurationTest {

    private final ApplicationContextRunner runner =
            new ApplicationContextRunner().withUserConfiguration(PayloadCodecConfiguration.class);

    record Order(long orderId) {}

    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME)
    @JsonSubTypes(@JsonSubTypes.Type(value = Paid.class, name = "paid"))
    interface Event {}

    record Paid(Instant at) implements Event {}

    @ParameterizedTest
    @ValueSource(strings = {"tools.jackson", "com.fasterxml.jackson.databind"})
    void eitherJacksonAloneWritesTheSameAndRefusesWhatIsNoPayload(String hidden) {
        runner.withClassLoader(new FilteredClassLoader(hidden)).run(context -> {
            PayloadCodec codec = context.getBean(PayloadCodec.class);
            Type events = new ParameterizedTypeReference<List<Event>>() {}.getType();
            Paid paid = new Paid(Instant.EPOCH);
            byte[] json = codec.encode(List.of(paid), events);
            assertThat(json).asString(UTF_8).isEqualTo("[{\"@type\":\"paid\",\"at\":\"1970-01-01T00:00:00Z\"}]");
            assertThat(codec.decode(json, events)).isEqualTo(List.of(paid));
            assertThat(codec.decode(codec.encode(paid, Event.class), Event.class))
                    .isEqualTo(paid);
            assertThat(codec.decode("{\"orderId\":1,\"added\":2}".getBytes(UTF_8), Order.class))
                    .isEqualTo(new Order(1));
            for (String broken : List.of("null", "", "{\"orderId\":1} 2")) {
                assertThatException().isThrownBy(() -> codec.decode(broken.getBytes(UTF_8), Order.class));
            }
        });
    }

    @Test
    void applicationsMapperIsUsedWhicheverGenerationItIs() {
        assertWrites(runner.withBean(ObjectMapper.class, PayloadCodecConfigurationTest::snakeCase), "order_id");
        assertWrites(runner.withBean(JsonMapper.class, PayloadCodecConfigurationTest::kebabCase), "order-id");
    }

    @Test
    void withMappersOfBothGenerationsBootsOwnWins() {
        assertWrites(
                runner.withBean(JsonMapper.class, PayloadCodecConfigurationTest::kebabCase)
                        .withBean(ObjectMapper.class, PayloadCodecConfigurationTest::snakeCase),
                "order_id");
    }

    @Test
    void severalMappersNeedAPrimaryOrAUsualName() {
        ApplicationContextRunner one = runner.withBean("partner", ObjectMapper.class, () -> new ObjectMapper());
        assertWrites(
                one.withBean("own", ObjectMapper.class, () -> snakeCase(), bean -> bean.setPrimary(true)), "order_id");
        assertWrites(one.withBean("objectMapper", ObjectMapper.class, () -> snakeCase()), "order_id");
        one.withBean("own", ObjectMapper.class, () -> snakeCase())
                .run(context -> assertThat(context).getFailure().hasMessageContainingAll("[partner, own]", "@Primary"));
    }

    @Test
    void missingJacksonIsExplained() {
        runner.withClassLoader(new FilteredClassLoader("tools.jackson", "com.fasterxml.jackson"))
                .run(context -> assertThat(context).getFailure().hasMessageContaining("define a PayloadCodec bean"));
    }

    private static void assertWrites(ApplicationContextRunner runner, String field) {
        runner.run(context -> assertThat(context.getBean(PayloadCodec.class).encode(new Order(7), Order.class))
                .asString(UTF_8)
                .isEqualTo("{\"" + field + "\":7}"));
    }

    private static ObjectMapper snakeCase() {
        return new ObjectMapper()
                .setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
                .enable(SerializationFeature.INDENT_OUTPUT);
    }

    private static JsonMapper kebabCase() {
        return JsonMapper.builder()
                .propertyNamingStrategy(tools.jackson.databind.PropertyNamingStrategies.KEBAB_CASE)
                .build();
    }
}
