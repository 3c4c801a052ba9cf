package io.freshet.cli.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.io.Resources;
import io.freshet.engine.FreshetException;
import io.freshet.runtime.Freshet;
import io.freshet.runtime.monitor.Metric;
import io.freshet.runtime.monitor.Report;
import java.io.IOException;
import java.io.UncheckedIOException;

/** The paths that say how the deployment is doing. The page's files are fixed, and its script fetches all that users wrote. */
final class StatusPages {
    private static final ObjectMapper JSON = new ObjectMapper();

    private final Freshet freshet;
    private final Meters meters;

    StatusPages(Freshet freshet, Meters meters) {
        this.freshet = freshet;
        this.meters = meters;
    }

    Response answer(String path) {
        return switch (path) {
            case "/" -> file("status.html", "text/html");
            case "/status.css" -> file("status.css", "text/css");
            case "/status.js" -> file("status.js", "text/javascript");
            case "/status.json" ->
                new Response(200, Response.JSON, status(freshet.report()).toString());
            case "/metrics" ->
                new Response(200, "text/plain; version=0.0.4; charset=utf-8", meters.scrape(freshet.report()));
            case "/health" -> health();
            default -> Response.error(404, "NotFoundException", "there is no such page");
        };
    }

    /** It needs no token, so it names nothing. A failing relation is no reason to restart the process. */
    private Response health() {
        ObjectNode health = JSON.createObjectNode().put("status", "down");
        try {
            Report report = freshet.report();
            long failing = report.relations().stream()
                    .filter(relation -> relation.error() != null)
                    .count();
            if (report.maintained()) {
                health.put("status", failing == 0 ? "ok" : "degraded")
                        .put("maintainer", report.here())
                        .put("failing", failing);
            }
            return new Response(report.maintained() ? 200 : 503, Response.JSON, health.toString());
        } catch (FreshetException e) {
            return new Response(503, Response.JSON, health.toString());
        }
    }

    private static ObjectNode status(Report report) {
        ObjectNode status = JSON.createObjectNode()
                .put("deployment", report.deployment())
                .put("maintained", report.maintained())
                .put("millis", System.currentTimeMillis());
        Metric.OF_PROCESS.forEach(metric -> status.put(metric.name(), metric.read(report)));
        ArrayNode relations = status.putArray("relations");
        for (Report.Relation relation : report.relations()) {
            ObjectNode node = relations
                    .addObject()
                    .put("id", relation.id())
                    .put("schema", relation.schema())
                    .put("name", relation.name())
                    .put("kind", relation.kind())
                    .put("status", relation.status())
                    .put("error", relation.error());
            relation.inputs().forEach(node.putArray("inputs")::add);
            Metric.OF_RELATION.forEach(metric -> node.put(metric.name(), metric.read(relation)));
        }
        return status;
    }

    private static Response file(String name, String type) {
        try {
            return new Response(
                    200,
                    type + "; charset=utf-8",
                    Resources.toString(Resources.getResource(StatusPages.class, name), UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
