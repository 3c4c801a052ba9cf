package io.freshet.spark;

import io.freshet.testing.Services;
import io.freshet.testing.SparkInstallation;
import org.junit.jupiter.api.Tag;

@Tag(Services.LONG)
class Notebook41IT extends NotebookTests {
    @Override
    SparkInstallation installation() {
        return Services.spark41();
    }
}
