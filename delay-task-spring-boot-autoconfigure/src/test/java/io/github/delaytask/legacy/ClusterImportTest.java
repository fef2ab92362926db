package io.github.delaytask.legacy;

import io.github.delaytask.testing.TestRedis;

class ClusterImportTest extends ImportContract {

    ClusterImportTest() {
        super(TestRedis.cluster());
    }
}
