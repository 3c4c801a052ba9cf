package io.freshet.iceberg.catalog;

import io.freshet.engine.FreshetException;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.SdkClientException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.DelegatingS3Client;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.services.s3.model.S3Request;

/** A client whose failures name the bucket and the endpoint. The SDK's own say no more than "Connection refused". */
final class NamedStore extends DelegatingS3Client {
    /** The statuses that answer a question about one object, which callers tell apart. */
    private static final Set<Integer> ANSWERS = Set.of(404, 409, 412, 416);

    private final @Nullable String endpoint;

    NamedStore(S3Client client, @Nullable String endpoint) {
        super(client);
        this.endpoint = endpoint;
    }

    @Override
    protected <T extends S3Request, R> R invokeOperation(T request, Function<T, R> operation) {
        try {
            return operation.apply(request);
        } catch (SdkException e) {
            if (e instanceof S3Exception reply && ANSWERS.contains(reply.statusCode())) {
                throw e;
            }
            throw SdkClientException.create(
                    "a request to the S3 bucket \"%s\"%s failed: %s"
                            .formatted(
                                    request.getValueForField("Bucket", String.class)
                                            .orElse(""),
                                    endpoint == null ? "" : " at " + endpoint,
                                    FreshetException.describe(e)),
                    e);
        }
    }
}
