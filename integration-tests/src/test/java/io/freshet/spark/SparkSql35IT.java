package io.freshet.spark;

import io.freshet.testing.Services;
import io.freshet.testing.SparkInstallation;

class SparkSql35IT extends SparkSqlTests {
    @Override
    SparkInstallation installation() {
        return Services.spark35();
    }
}
