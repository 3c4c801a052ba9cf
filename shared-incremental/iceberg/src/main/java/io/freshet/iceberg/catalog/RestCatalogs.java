package io.freshet.iceberg.catalog;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.rest.RESTClient;
import org.apache.iceberg.rest.RESTSessionCatalog;

/** Connects to REST catalogs with short timeouts, and with our file access whatever class the server suggests. */
final class RestCatalogs {
    private RestCatalogs() {}

    static Catalog open(Map<String, String> settings, Map<String, String> s3) {
        Map<String, String> properties = new HashMap<>(settings);
        properties.put("rest.client.connection-timeout-ms", "3000");
        properties.put("rest.client.socket-timeout-ms", "8000");
        properties.put("rest.client.max-retries", "1");
        properties.put("rest-metrics-reporting-enabled", "false");
        if (settings.containsKey("credential")) {
            properties.put("rest.auth.type", ClientCredentials.class.getName());
        }
        if (!s3.containsKey("s3.access-key-id")) {
            properties.put("header.X-Iceberg-Access-Delegation", "vended-credentials");
        }
        RESTCatalog catalog = new RESTCatalog() {
            @Override
            protected RESTSessionCatalog newSessionCatalog(Function<Map<String, String>, RESTClient> clients) {
                return new RESTSessionCatalog(clients, (session, fromCatalog) -> new WarehouseFileIO(fromCatalog, s3));
            }
        };
        catalog.initialize("rest", properties);
        return catalog;
    }
}
