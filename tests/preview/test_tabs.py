"""What a slow tab is sent."""

import asyncio

from irongall.preview.tabs import Tab


def delivered(channel, contents):
    """What a tab gets of a burst, if it answers only once that is over."""
    sent = []

    class Socket:
        async def send_bytes(self, content):
            sent.append(content)

    async def run():
        tab = Tab(Socket(), {})
        delivery = asyncio.create_task(tab.deliver())
        for content in contents:
            tab.post(channel, content)
        for _ in contents:
            await asyncio.sleep(0)
            tab.has_seen(channel)
        delivery.cancel()

    asyncio.run(run())
    return sent


def test_every_notice_of_a_burst_arrives_once():
    assert delivered("notice", [b"a", b"b", b"b", b"c", b"d"]) == [b"a", b"b", b"c", b"d"]


def test_only_the_last_frame_does():
    assert delivered("frame", [b"a", b"b", b"c"]) == [b"c"]


def test_notices_do_not_pile_up_without_end():
    sent = delivered("notice", [b"%d" % number for number in range(1000)])
    assert len(sent) < 100 and sent[-1] == b"999"
