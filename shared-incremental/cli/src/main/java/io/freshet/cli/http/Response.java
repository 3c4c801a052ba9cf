package io.freshet.cli.http;

import org.apache.iceberg.rest.responses.ErrorResponse;
import org.apache.iceberg.rest.responses.ErrorResponseParser;

/** An answer to a request. */
record Response(int status, String contentType, String body) {
    static final String JSON = "application/json";
    static final Response NO_CONTENT = new Response(204, JSON, "");

    /** An error as Iceberg's REST protocol spells it, which serves the other paths too. */
    static Response error(int status, String type, String message) {
        return new Response(
                status,
                JSON,
                ErrorResponseParser.toJson(ErrorResponse.builder()
                        .responseCode(status)
                        .withType(type)
                        .withMessage(message)
                        .build()));
    }
}
