from prometheus_client.parser import text_string_to_metric_families


async def families(world):
    status, body = await world.http("/metrics")
    assert status == 200
    return {family.name: family for family in text_string_to_metric_families(body.decode())}


async def scrape(world):
    """Each value by its name without `moguls_`, and then its label's value if it has one."""
    return {
        " ".join([sample.name.removeprefix("moguls_"), *sample.labels.values()]): sample.value
        for family in (await families(world)).values()
        for sample in family.samples
    }
