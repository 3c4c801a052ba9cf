package io.freshet.testing;

import com.google.common.collect.ImmutableMap;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.aws.s3.S3FileIO;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTCatalogServlet;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.ee10.servlet.ServletHolder;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.testcontainers.Testcontainers;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.wait.strategy.Wait;

/** Iceberg's reference REST catalog, over SQLite and a bucket of its own. Its multi-table commits are not atomic. */
public final class RestCatalogService {
    private static final int CONTAINER_PORT = 8181;

    private final String uri;
    private final String warehouse;
    private final S3Service s3;

    private RestCatalogService(String uri, String warehouse, S3Service s3) {
        this.uri = uri;
        this.warehouse = warehouse;
        this.s3 = s3;
    }

    static RestCatalogService local(S3Service s3) throws Exception {
        String warehouse = s3.createBucket() + "/warehouse";
        Map<String, String> properties = new HashMap<>(s3.icebergProperties());
        properties.put("uri", "jdbc:sqlite:" + Teardown.temporaryFolder("rest").resolve("catalog.db"));
        properties.put("clients", "1");
        properties.put("jdbc.schema-version", "V1");
        properties.put("warehouse", warehouse);
        properties.put("io-impl", S3FileIO.class.getName());
        JdbcCatalog backend = Teardown.atExit(new JdbcCatalog());
        backend.initialize("rest", properties);

        // The servlet logs every "not found" that it answers as an error, with a stack trace.
        System.setProperty("org.slf4j.simpleLogger.log.org.apache.iceberg.rest.RESTCatalogServlet", "off");
        ServletContextHandler context = new ServletContextHandler();
        context.addServlet(new ServletHolder(new RESTCatalogServlet(new RESTCatalogAdapter(backend))), "/*");
        Server server = new Server(new InetSocketAddress("127.0.0.1", 0));
        server.setHandler(context);
        Teardown.<AutoCloseable>atExit(server::stop);
        server.start();
        int port = ((ServerConnector) server.getConnectors()[0]).getLocalPort();
        return new RestCatalogService("http://127.0.0.1:" + port, warehouse, s3);
    }

    static RestCatalogService container(S3Service s3) {
        String warehouse = s3.createBucket() + "/warehouse";
        int s3Port = URI.create(s3.endpoint()).getPort();
        Testcontainers.exposeHostPorts(s3Port);
        String s3FromInside = "http://host.testcontainers.internal:" + s3Port;
        GenericContainer<?> container = Teardown.atExit(new GenericContainer<>("apache/iceberg-rest-fixture:1.10.1"));
        container
                .withEnv(S3Service.environment(s3FromInside))
                .withEnv("CATALOG_WAREHOUSE", warehouse)
                .withEnv("CATALOG_IO__IMPL", S3FileIO.class.getName())
                .withEnv("CATALOG_S3_ENDPOINT", s3FromInside)
                .withEnv("CATALOG_S3_PATH__STYLE__ACCESS", "true")
                .withExposedPorts(CONTAINER_PORT)
                .waitingFor(Wait.forHttp("/v1/config"))
                .start();
        return new RestCatalogService(
                "http://" + container.getHost() + ":" + container.getMappedPort(CONTAINER_PORT), warehouse, s3);
    }

    public String uri() {
        return uri;
    }

    public String warehouse() {
        return warehouse;
    }

    /** Freshet's options for this catalog and its storage, for a WITH clause or the settings. */
    public Map<String, String> options() {
        return ImmutableMap.<String, String>builder()
                .put("catalog.type", "rest")
                .put("catalog.uri", uri)
                .put("warehouse.path", warehouse)
                .putAll(s3.options())
                .buildOrThrow();
    }

    /** The same for Iceberg's own clients, in Java and in Python. */
    public Map<String, String> icebergProperties() {
        return ImmutableMap.<String, String>builder()
                .put("type", "rest")
                .put("uri", uri)
                .putAll(s3.icebergProperties())
                .buildOrThrow();
    }
}
