package io.freshet.testing;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.Callable;
import org.testcontainers.DockerClientFactory;

/**
 * Real services for tests. Each starts on first use, is shared by all tests of the JVM, and stops with it; so tests make
 * their own topics, buckets and namespaces. Asking for a service that cannot be had skips the test, or fails it under
 * {@code CI=true}.
 */
public final class Services {
    /** The tag of tests that only {@code -Dlong} runs. */
    public static final String LONG = "long";

    private static final Provider.Policy POLICY = new Provider.Policy(
            System.getenv(), () -> DockerClientFactory.instance().isDockerAvailable());
    private static final Provider<KafkaService> KAFKA =
            new Provider<>("Kafka", POLICY, KafkaService::local, KafkaService::container);
    private static final Provider<S3Service> S3 =
            new Provider<>("MinIO", POLICY, S3Service::local, S3Service::container);
    private static final Provider<RestCatalogService> REST_CATALOG = new Provider<>(
            "The REST catalog", POLICY, () -> RestCatalogService.local(s3()), () -> RestCatalogService.container(s3()));
    private static final Provider<Python> PYTHON =
            new Provider<>("PyIceberg", POLICY, Python::local, Python::container);

    private static final Provider<SparkInstallation> SPARK_35 = spark("3.5.5", "2.12");
    private static final Provider<SparkInstallation> SPARK_41 = spark("4.1.2", "2.13");

    private static final Provider<Path> JUPYTER =
            new Provider<>("Jupyter", POLICY, Services::findJupyter, Services::findJupyter);

    private Services() {}

    private static Path findJupyter() throws IOException, MissingServiceException {
        List<String> probe = List.of("-c", "import duckdb, ipykernel, matplotlib, nbclient, pyiceberg, trino");
        String packages = "nbclient ipykernel trino-python-client matplotlib-base python-duckdb pyiceberg=0.11 pyarrow";
        return Programs.findOrInstall("python3", probe, "notebook", packages.split(" "))
                .getParent();
    }

    /** The folder of a {@code jupyter} with the packages of the example notebook. */
    public static Path jupyter() {
        return JUPYTER.get();
    }

    /** Tests start and kill Spark's processes themselves, so no container stands in for it. */
    private static Provider<SparkInstallation> spark(String version, String scala) {
        Callable<SparkInstallation> local = () -> SparkInstallation.local(version, scala);
        return new Provider<>("Spark " + version, POLICY, local, local);
    }

    public static SparkInstallation spark35() {
        return SPARK_35.get();
    }

    public static SparkInstallation spark41() {
        return SPARK_41.get();
    }

    public static KafkaService kafka() {
        return KAFKA.get();
    }

    public static S3Service s3() {
        return S3.get();
    }

    /** Iceberg's reference REST catalog, with its warehouse in {@link #s3}. */
    public static RestCatalogService restCatalog() {
        return REST_CATALOG.get();
    }

    /** A Python with PyIceberg, PyArrow and SQLAlchemy. */
    public static Python python() {
        return PYTHON.get();
    }

    /** A name that no other test has, fit for a topic, a bucket, a namespace or a table. */
    public static String uniqueName() {
        return "t" + UUID.randomUUID().toString().replace("-", "").substring(0, 16);
    }
}
