package io.freshet.iceberg.catalog;

import static java.util.Objects.requireNonNull;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.cache.RemovalListener;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Multimaps;
import com.google.common.primitives.Longs;
import java.io.Serializable;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.aws.AwsClientFactory;
import org.apache.iceberg.aws.AwsClientProperties;
import org.apache.iceberg.aws.HttpClientProperties;
import org.apache.iceberg.aws.S3FileIOAwsClientFactories;
import org.apache.iceberg.aws.s3.S3FileIO;
import org.apache.iceberg.aws.s3.S3FileIOAwsClientFactory;
import org.apache.iceberg.aws.s3.S3FileIOProperties;
import org.apache.iceberg.io.StorageCredential;
import org.apache.iceberg.io.SupportsPrefixOperations;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** All that touches the AWS SDK, which a local warehouse never loads. A process has one client for equal settings. */
final class S3Files {
    private static final int PRECONDITION_FAILED = 412;
    private static final int CONFLICT = 409;
    private static final int ATTEMPTS = 5;

    /** A catalog may vend other credentials each time that a table is loaded. */
    static final int CLIENTS_KEPT = 512;

    private static final long SHORTEST_SESSION_MILLIS = 15 * 60_000;

    private static final LoadingCache<Map<String, String>, S3FileIO> CLIENTS = CacheBuilder.newBuilder()
            .maximumSize(CLIENTS_KEPT)
            .expireAfterAccess(Duration.ofHours(1))
            .removalListener((RemovalListener<Map<String, String>, S3FileIO>)
                    removal -> requireNonNull(removal.getValue()).close())
            .build(CacheLoader.from(S3Files::connect));

    private S3Files() {}

    static SupportsPrefixOperations io(Access access, String location) {
        return CLIENTS.getUnchecked(access.settingsFor(location));
    }

    /** Removes objects, many to a request. */
    static void delete(Access access, Iterable<String> locations) {
        Multimaps.index(locations, access::settingsFor)
                .asMap()
                .forEach((settings, some) -> CLIENTS.getUnchecked(settings).deleteFiles(some));
    }

    /** Writes an object. Unless {@code replace} is set, it gives false if the object is already there. */
    static boolean publish(Access access, String location, byte[] content, boolean replace) {
        int bucketStart = location.indexOf("://") + 3;
        int bucketEnd = location.indexOf('/', bucketStart);
        PutObjectRequest.Builder request = PutObjectRequest.builder()
                .bucket(location.substring(bucketStart, bucketEnd))
                .key(location.substring(bucketEnd + 1));
        if (!replace) {
            request.ifNoneMatch("*");
        }
        for (int attempt = 1; ; attempt++) {
            try {
                CLIENTS.getUnchecked(access.settingsFor(location))
                        .client(location)
                        .putObject(request.build(), RequestBody.fromBytes(content));
                return true;
            } catch (S3Exception e) {
                if (e.statusCode() == PRECONDITION_FAILED) {
                    return false;
                }
                // S3 answers so while a rival's conditional write is under way.
                if (e.statusCode() != CONFLICT || attempt == ATTEMPTS) {
                    throw e;
                }
                Backoff.pause(attempt);
            }
        }
    }

    /** Fills in what neither the user nor the catalog gave. The SDK itself finds credentials in the environment. */
    static Map<String, String> complete(Map<String, String> given, Map<String, String> environment) {
        Map<String, String> properties = new HashMap<>(given);
        fill(properties, S3FileIOProperties.ENDPOINT, environment, "AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL");
        fill(properties, AwsClientProperties.CLIENT_REGION, given, "s3.region");
        fill(properties, AwsClientProperties.CLIENT_REGION, environment, "AWS_REGION", "AWS_DEFAULT_REGION");
        if (properties.containsKey(S3FileIOProperties.ENDPOINT)) {
            properties.putIfAbsent(S3FileIOProperties.PATH_STYLE_ACCESS, "true");
            properties.putIfAbsent(AwsClientProperties.CLIENT_REGION, "us-east-1");
            properties.putIfAbsent(AwsClientProperties.LEGACY_MD5_PLUGIN_ENABLED, "true");
        }
        properties.put(HttpClientProperties.CLIENT_TYPE, HttpClientProperties.CLIENT_TYPE_URLCONNECTION);
        properties.putIfAbsent(HttpClientProperties.URLCONNECTION_CONNECTION_TIMEOUT_MS, "2000");
        properties.putIfAbsent(HttpClientProperties.URLCONNECTION_SOCKET_TIMEOUT_MS, "10000");
        properties.putIfAbsent(S3FileIOProperties.S3_RETRY_NUM_RETRIES, "2");
        properties.put("init-creation-stacktrace", "false");
        return properties;
    }

    private static void fill(Map<String, String> properties, String name, Map<String, String> source, String... keys) {
        for (String key : keys) {
            String value = source.get(key);
            if (value != null && !value.isEmpty()) {
                properties.putIfAbsent(name, value);
            }
        }
    }

    private static S3FileIO connect(Map<String, String> settings) {
        Map<String, String> properties = complete(settings, System.getenv());
        S3FileIO io =
                new S3FileIO(() -> new NamedStore(client(properties), properties.get(S3FileIOProperties.ENDPOINT)));
        io.initialize(properties);
        return io;
    }

    private static S3Client client(Map<String, String> properties) {
        Object factory = S3FileIOAwsClientFactories.initialize(properties);
        return factory instanceof S3FileIOAwsClientFactory own ? own.s3() : ((AwsClientFactory) factory).s3();
    }

    /** Iceberg's S3 properties, and the credentials that a catalog vended. */
    record Access(Map<String, String> properties, List<StorageCredential> credentials) implements Serializable {
        /**
         * The properties, with the credentials of the longest prefix that fits. Iceberg's own file access could choose, but it
         * then deletes in bulk with none of them, and refreshes short-lived ones in a loop that never pauses.
         */
        Map<String, String> settingsFor(String location) {
            Map<String, String> settings = new HashMap<>(properties);
            String spelled = location.replaceFirst("^s3[an]:", "s3:");
            credentials.stream()
                    .filter(vended -> location.startsWith(vended.prefix()) || spelled.startsWith(vended.prefix()))
                    .max(Comparator.comparingInt(vended -> vended.prefix().length()))
                    .ifPresent(vended -> settings.putAll(vended.config()));
            return settings;
        }

        /** Whether the catalog grants it, and so may have limited it to one table's folder. */
        boolean isVended() {
            return !credentials.isEmpty()
                    || properties.containsKey(S3FileIOProperties.SESSION_TOKEN)
                    || Boolean.parseBoolean(properties.get(S3FileIOProperties.REMOTE_SIGNING_ENABLED));
        }

        /** When to ask the catalog for new credentials: halfway to their end; or never, if they last or refresh themselves. */
        long renewalMillis(long nowMillis) {
            long renewal = Long.MAX_VALUE;
            for (Map<String, String> vended :
                    Iterables.concat(List.of(properties), Lists.transform(credentials, StorageCredential::config))) {
                if (vended.containsKey(S3FileIOProperties.SESSION_TOKEN)
                        && !vended.containsKey(AwsClientProperties.REFRESH_CREDENTIALS_ENDPOINT)
                        && !properties.containsKey(AwsClientProperties.REFRESH_CREDENTIALS_ENDPOINT)) {
                    Long expiry = Longs.tryParse(vended.getOrDefault("s3.session-token-expires-at-ms", ""));
                    renewal = Math.min(
                            renewal, nowMillis + (expiry == null ? SHORTEST_SESSION_MILLIS : expiry - nowMillis) / 2);
                }
            }
            return renewal;
        }

        @Override
        public String toString() {
            return "S3 access";
        }
    }
}
