-- The demo's pipeline. The demo fills in the address of its broker.

CREATE SOURCE demo_trucks (truck_id INT, model VARCHAR, payload_kg INT)
WITH (connector = 'kafka', topic = 'trucks', properties.bootstrap.server = '${broker}')
FORMAT PLAIN ENCODE JSON;

CREATE SOURCE demo_drivers (truck_id INT, name VARCHAR)
WITH (connector = 'kafka', topic = 'drivers', properties.bootstrap.server = '${broker}')
FORMAT PLAIN ENCODE JSON;

CREATE SOURCE demo_routes (truck_id INT, departure TIMESTAMPTZ, distance_km INT)
WITH (connector = 'kafka', topic = 'routes', properties.bootstrap.server = '${broker}')
FORMAT PLAIN ENCODE JSON;

CREATE SOURCE demo_loads (truck_id INT, city VARCHAR, weight_kg INT)
WITH (connector = 'kafka', topic = 'loads', properties.bootstrap.server = '${broker}')
FORMAT PLAIN ENCODE JSON;

CREATE SOURCE demo_depots (city VARCHAR, docks INT)
WITH (connector = 'kafka', topic = 'depots', properties.bootstrap.server = '${broker}')
FORMAT PLAIN ENCODE JSON;

CREATE SOURCE demo_refuels (truck_id INT, litres INT, price DECIMAL(5, 3))
WITH (connector = 'kafka', topic = 'refuels', properties.bootstrap.server = '${broker}')
FORMAT PLAIN ENCODE JSON;

CREATE SOURCE demo_repairs (truck_id INT, cost INT)
WITH (connector = 'kafka', topic = 'repairs', properties.bootstrap.server = '${broker}')
FORMAT PLAIN ENCODE JSON;

-- The seven-way join.
CREATE MATERIALIZED VIEW demo_deliveries_live AS
SELECT truck.truck_id, truck.model, driver.name AS driver, route.departure, route.distance_km,
       depot.city, depot.docks, cargo.weight_kg, refuel.litres, repair.cost AS repair_cost
FROM demo_trucks truck
JOIN demo_drivers driver ON driver.truck_id = truck.truck_id
JOIN demo_routes route ON route.truck_id = truck.truck_id
JOIN demo_loads cargo ON cargo.truck_id = truck.truck_id
JOIN demo_depots depot ON depot.city = cargo.city
JOIN demo_refuels refuel ON refuel.truck_id = truck.truck_id
JOIN demo_repairs repair ON repair.truck_id = truck.truck_id;

CREATE MATERIALIZED VIEW demo_delivery_count AS SELECT count(*) AS n FROM demo_deliveries_live;

-- The fleet overview: one row for each truck, which changes with each of its events.
CREATE MATERIALIZED VIEW demo_fleet_live AS
WITH cargo AS (SELECT truck_id, sum(weight_kg) AS kg FROM demo_loads GROUP BY truck_id),
     fuel AS (SELECT truck_id, sum(litres * price) AS cost FROM demo_refuels GROUP BY truck_id),
     upkeep AS (SELECT truck_id, sum(cost) AS cost FROM demo_repairs GROUP BY truck_id)
SELECT truck.truck_id, truck.model, driver.name AS driver, route.distance_km,
       coalesce(cargo.kg, 0) AS cargo_kg,
       100 * coalesce(cargo.kg, 0) / truck.payload_kg AS full_percent,
       CAST(coalesce(fuel.cost, 0) + coalesce(upkeep.cost, 0) AS DECIMAL(12, 2)) AS running_cost
FROM demo_trucks truck
JOIN demo_drivers driver ON driver.truck_id = truck.truck_id
JOIN demo_routes route ON route.truck_id = truck.truck_id
LEFT JOIN cargo ON cargo.truck_id = truck.truck_id
LEFT JOIN fuel ON fuel.truck_id = truck.truck_id
LEFT JOIN upkeep ON upkeep.truck_id = truck.truck_id;

CREATE TABLE demo_deliveries (
    truck_id INT, model VARCHAR, driver VARCHAR, departure TIMESTAMPTZ, distance_km INT,
    city VARCHAR, docks INT, weight_kg INT, litres INT, repair_cost INT
) WITH (commit_checkpoint_interval = 1) ENGINE = iceberg;

CREATE TABLE demo_fleet (
    truck_id INT, model VARCHAR, driver VARCHAR, distance_km INT,
    cargo_kg BIGINT, full_percent BIGINT, running_cost DECIMAL(12, 2)
) WITH (commit_checkpoint_interval = 1) ENGINE = iceberg;

-- These two keep streaming.
INSERT INTO demo_deliveries SELECT * FROM demo_deliveries_live;
INSERT INTO demo_fleet SELECT * FROM demo_fleet_live;
