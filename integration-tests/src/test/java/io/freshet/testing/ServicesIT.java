package io.freshet.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.engine.Json;
import io.freshet.engine.Options;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.iceberg.catalog.CatalogSpec;
import io.freshet.iceberg.catalog.Lake;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.Test;

class ServicesIT {
    @Test
    void freshetAndPyIcebergShareATableThroughTheRestCatalogAndS3() {
        RestCatalogService rest = Services.restCatalog();
        Python python = Services.python();
        TableIdentifier name = TableIdentifier.of(Services.uniqueName(), "words");
        try (Lake lake = Lake.open(CatalogSpec.fromOptions(new Options("the test", rest.options())))) {
            Table table = lake.create(name, Schema.of(new Field("word", Type.VARCHAR)), null, 2, Map.of());
            python.run("""
                    import json, sys, pyarrow
                    from pyiceberg.catalog import load_catalog
                    table = load_catalog("rest", **json.loads(sys.argv[1])).load_table(sys.argv[2])
                    table.append(pyarrow.table({"word": ["brook", None]}))
                    """, Json.write(rest.icebergProperties()), name.toString());
            table.refresh();

            String location =
                    ((HasTableOperations) table).operations().current().metadataFileLocation();
            assertThat(location).startsWith(rest.warehouse());
            assertThat(python.scan(location, Services.s3().icebergProperties()))
                    .containsExactly(List.of("brook"), Collections.singletonList(null));
        }
    }
}
