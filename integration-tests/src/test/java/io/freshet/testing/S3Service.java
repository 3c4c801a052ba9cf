package io.freshet.testing;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.wait.strategy.Wait;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;

/** MinIO on loopback, and the settings that keep every kind of client there, with made-up credentials. */
public final class S3Service {
    static final String ACCESS_KEY = "freshet-test";
    static final String SECRET_KEY = "freshet-test-secret";
    static final String REGION = "us-east-1";

    private static final String HEALTH = "/minio/health/cluster";
    private static final int CONTAINER_PORT = 9000;
    private static final int READY_POLLS = 1200;
    private static final Map<String, String> SERVER_SETTINGS = Map.of(
            "MINIO_ROOT_USER",
            ACCESS_KEY,
            "MINIO_ROOT_PASSWORD",
            SECRET_KEY,
            "MINIO_UPDATE",
            "off",
            "MINIO_BROWSER",
            "off");

    private final String endpoint;
    private final S3Client client;

    private S3Service(String endpoint) {
        System.setProperty("aws.disableEc2Metadata", "true");
        this.endpoint = endpoint;
        client = Teardown.atExit(S3Client.builder()
                .endpointOverride(URI.create(endpoint))
                .forcePathStyle(true)
                .region(Region.of(REGION))
                .credentialsProvider(
                        StaticCredentialsProvider.create(AwsBasicCredentials.create(ACCESS_KEY, SECRET_KEY)))
                .httpClientBuilder(UrlConnectionHttpClient.builder())
                .build());
    }

    static S3Service local() throws IOException, MissingServiceException {
        Path minio = Programs.findOrInstall("minio", List.of("--version"), "minio", "minio-server");
        Path folder = Teardown.temporaryFolder("minio");
        Path log = folder.resolve("log");
        String address;
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
            address = "127.0.0.1:" + free.getLocalPort();
        }
        List<String> command = List.of(
                minio.toString(), "server", "--address", address, "--certs-dir", folder + "/certs", folder + "/data");
        Process process = Programs.builder(command, SERVER_SETTINGS)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        Teardown.<AutoCloseable>atExit(() -> process.destroyForcibly().waitFor());
        String endpoint = "http://" + address;
        for (int poll = 0; !isReady(endpoint); poll++) {
            if (!process.isAlive() || poll == READY_POLLS) {
                throw new IOException("it did not come up: " + Files.readString(log));
            }
            Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(50));
        }
        return new S3Service(endpoint);
    }

    static S3Service container() {
        GenericContainer<?> container =
                Teardown.atExit(new GenericContainer<>("minio/minio:RELEASE.2025-04-22T22-12-26Z"));
        container
                .withEnv(SERVER_SETTINGS)
                .withCommand("server", "/data")
                .withExposedPorts(CONTAINER_PORT)
                .waitingFor(Wait.forHttp(HEALTH))
                .start();
        return new S3Service("http://" + container.getHost() + ":" + container.getMappedPort(CONTAINER_PORT));
    }

    /** The environment of a process whose AWS clients may reach this endpoint, and nothing else. */
    static Map<String, String> environment(String endpoint) {
        return Map.of(
                "AWS_ACCESS_KEY_ID", ACCESS_KEY,
                "AWS_SECRET_ACCESS_KEY", SECRET_KEY,
                "AWS_REGION", REGION,
                "AWS_DEFAULT_REGION", REGION,
                "AWS_ENDPOINT_URL", endpoint,
                "AWS_EC2_METADATA_DISABLED", "true");
    }

    public String endpoint() {
        return endpoint;
    }

    /** A shared client, which the caller does not close. */
    public S3Client client() {
        return client;
    }

    /** Creates a bucket, and gives its location, such as {@code s3://t0123}. */
    public String createBucket() {
        String bucket = Services.uniqueName();
        client.createBucket(request -> request.bucket(bucket));
        return "s3://" + bucket;
    }

    /** Freshet's {@code s3.*} options, for a WITH clause or the settings. */
    public Map<String, String> options() {
        return Map.of(
                "s3.endpoint", endpoint, "s3.region", REGION, "s3.access.key", ACCESS_KEY, "s3.secret.key", SECRET_KEY);
    }

    /** The same for Iceberg's own clients, in Java and in Python. */
    public Map<String, String> icebergProperties() {
        return Map.of(
                "s3.endpoint", endpoint,
                "s3.region", REGION,
                "client.region", REGION,
                "s3.access-key-id", ACCESS_KEY,
                "s3.secret-access-key", SECRET_KEY,
                "s3.path-style-access", "true",
                "http-client.type", "urlconnection");
    }

    /** The same as {@code AWS_*} variables, for a child process. */
    public Map<String, String> environment() {
        return environment(endpoint);
    }

    private static boolean isReady(String endpoint) {
        try {
            HttpURLConnection connection =
                    (HttpURLConnection) URI.create(endpoint + HEALTH).toURL().openConnection(Proxy.NO_PROXY);
            connection.setReadTimeout(5000);
            return connection.getResponseCode() == HttpURLConnection.HTTP_OK;
        } catch (IOException e) {
            return false;
        }
    }
}
