package io.github.delaytask.coordination;

import io.github.delaytask.testing.TestRedis;
import org.redisson.codec.SerializationCodec;
import org.redisson.config.Config;

class ClusterCoordinationTest extends CoordinationContract {

    @Override
    Config config() {
        return TestRedis.cluster().config().setCodec(new SerializationCodec());
    }
}
