package io.github.delaytask.engine;

import io.github.delaytask.testing.TestRedis;

class ClusterContractTest extends ContractSuite {

    @Override
    TestRedis topology() {
        return TestRedis.cluster();
    }
}
