package io.freshet.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.testing.Services;
import io.freshet.testing.SparkInstallation;
import io.freshet.testing.TrinoService;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.ResourceLock;

@Order(2)
@ResourceLock(TrinoService.LOCK)
class JupyterIT {
    /** The notebook's last cell compares Trino's answer and the committed table with DuckDB's join of the input. */
    @Test
    void theExampleNotebookRunsBesideTrino(@TempDir Path folder) throws IOException, SQLException {
        TrinoService trino = TrinoService.shared();
        Path notebook = Files.copy(
                SparkInstallation.PROJECT.resolve("examples/notebook/live_join.ipynb"), folder.resolve("copy.ipynb"));
        List<String> launcher = List.of(
                SparkInstallation.PROJECT.resolve("freshet").toString(),
                "notebook",
                "--home",
                trino.home().toString());
        ProcessBuilder command = Services.spark41().command(launcher, folder, 0, List.of());
        Map<String, String> environment = command.environment();
        environment.put("PATH", Services.jupyter() + File.pathSeparator + environment.get("PATH"));
        environment.put("PYSPARK_DRIVER_PYTHON_OPTS", "execute --inplace --startup_timeout=300 copy.ipynb");
        environment.put("TRINO_PORT", Integer.toString(trino.address().getPort()));

        try (SparkProcess jupyter = new SparkProcess(command)) {
            jupyter.finish();
        } finally {
            try (Connection connection = trino.connect("public");
                    Statement statement = connection.createStatement()) {
                statement.execute("DROP SCHEMA IF EXISTS cycling CASCADE");
            }
        }

        assertThat(Files.readString(notebook)).contains("image/png").containsPattern("Old Town +│ +\\d+ │ +\\d+");
    }
}
