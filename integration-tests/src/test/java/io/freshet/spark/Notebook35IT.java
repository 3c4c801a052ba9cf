package io.freshet.spark;

import io.freshet.testing.Services;
import io.freshet.testing.SparkInstallation;

class Notebook35IT extends NotebookTests {
    @Override
    SparkInstallation installation() {
        return Services.spark35();
    }
}
