"""People on two legs, who walk about. They mostly avoid the robot, and sometimes cut across it."""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from srl_nav.geometry.grid import Grid
from srl_nav.planning.costmap import Costmap
from srl_nav.sim.collision import clearance_field
from srl_nav.sim.scene import COLUMNS, HEIGHT, RADIUS, ROWS, SHAPE_COLUMNS, SOLID, TEXELS, TROUSERS, X, Y

# A person is a row. `stop` is the index on the tour that they have reached, and `way` 1 or -1 along it.
PERSON = np.dtype(
    [
        (name, float)
        for name in (
            *("x", "y", "vx", "vy", "heading", "stride", "swing", "pace", "leg", "keeps", "stop", "way"),
            *("rest", "stuck", "cutting", "cut_x", "cut_y", "decided"),
        )
    ]
)
_CELL, _SHOULDERS = 0.05, 0.2  # m; the second is kept from walls
_PLACES = 16
_CUT_SHARE = 0.25  # of those who come near a robot
_RESTS_EVERY, _REST = 25.0, (1.0, 6.0)  # s
_AT_REST = 0.01  # m/s; slipping wheels move a robot that turns on the spot by less
TICK = 0.05  # s


class Walkways(NamedTuple):
    origin: np.ndarray
    room: np.ndarray  # each cell's clearance
    tour: np.ndarray  # a closed path through random places


def lay_walkways(shapes: np.ndarray, bounds: np.ndarray, home: np.ndarray) -> Walkways:
    grid, rng = Grid.covering(bounds, _CELL, margin=0.0), np.random.default_rng(0)
    room = clearance_field(shapes, grid.origin, _CELL, *grid.shape, 0.6).astype(np.float32)
    costmap = Costmap(grid, room, np.ones(grid.shape, bool), _SHOULDERS + 0.05, home[None])
    places = grid.centre(rng.choice(np.argwhere(costmap.floor), _PLACES))
    legs = [
        costmap.path(costmap.search(a, b)[1], b) for a, b in zip(places, np.roll(places, -1, 0), strict=True)
    ]
    return Walkways(grid.origin, room, np.concatenate(legs))


@njit(cache=True)
def place_people(
    people: np.ndarray, ways: Walkways, robot: np.ndarray, radius: float, rng: np.random.Generator
) -> None:
    """Anywhere on the tour, and not beside the robot if there is room elsewhere."""
    for person in people:
        for _ in range(100):
            stop = int(rng.random() * len(ways.tour))
            if math.hypot(ways.tour[stop, 0] - robot[0], ways.tour[stop, 1] - robot[1]) > radius + 0.6:
                break
        person.x, person.y, person.stop = ways.tour[stop, 0], ways.tour[stop, 1], stop
        person.way, person.pace = 1 if rng.random() < 0.5 else -1, 0.5 + 0.7 * rng.random()
        person.leg, person.keeps = 0.05 + 0.025 * rng.random(), radius + 0.05 + 0.15 * rng.random()
        person.stride = person.heading = 2 * math.pi * rng.random()
        person.vx = person.vy = person.swing = person.rest = person.stuck = person.cutting = (
            person.decided
        ) = 0.0


@njit(cache=True)
def legs_of(people: np.ndarray) -> np.ndarray:
    """As a scene's shapes."""
    legs = np.zeros((2 * len(people), SHAPE_COLUMNS))
    for index in range(len(legs)):
        person, leg = people[index // 2], legs[index]
        leg[X], leg[Y] = _leg(person, 2 * (index % 2) - 1)
        leg[RADIUS], leg[HEIGHT], leg[SOLID] = person.leg, 0.9, 1
        leg[TEXELS], leg[COLUMNS], leg[ROWS] = TROUSERS, 1, 1
    return legs


@njit(cache=True)
def swept_legs(people: np.ndarray, pose: np.ndarray, period: float) -> np.ndarray:
    """Each where it was when a sweep passed it. The beam straight ahead is the newest."""
    legs = legs_of(people)
    for index in range(len(legs)):
        leg, person = legs[index], people[index // 2]
        age = period * ((math.atan2(leg[Y] - pose[1], leg[X] - pose[0]) - pose[2]) / (2 * math.pi) % 1.0)
        leg[X], leg[Y] = leg[X] - age * person.vx, leg[Y] - age * person.vy
    return legs


@njit(cache=True)
def moves_into(
    people: np.ndarray, radius: float, before: np.ndarray, after: np.ndarray, duration: float
) -> bool:
    """Whether the robot has closed on a leg within its radius. One who walks into it causes no crash."""
    for person in people:
        gap = _gap(person, after[0], after[1])
        if gap < radius and gap < _gap(person, before[0], before[1]) - _AT_REST * duration:
            return True
    return False


@njit(cache=True)
def walk(
    people: np.ndarray, ways: Walkways, robot: np.ndarray, duration: float, rng: np.random.Generator
) -> None:
    ticks = math.ceil(duration / TICK - 1e-6)
    for _ in range(ticks):
        for index in range(len(people)):
            _decide(people[index], ways, robot, duration / ticks, rng)
            vx, vy = _wanted_velocity(people, index, ways, robot)
            _step(people[index], vx, vy, ways, robot, duration / ticks)


@njit(cache=True, inline="always")
def _leg(person: np.record, side: int) -> tuple[float, float]:
    ahead = side * person.swing * math.sin(person.stride)
    cos, sin = math.cos(person.heading), math.sin(person.heading)
    return person.x + ahead * cos - 0.1 * side * sin, person.y + ahead * sin + 0.1 * side * cos


@njit(cache=True)
def _gap(person: np.record, x: float, y: float) -> float:
    """From a point to the nearer leg's surface."""
    (ax, ay), (bx, by) = _leg(person, -1), _leg(person, 1)
    return math.sqrt(min((ax - x) ** 2 + (ay - y) ** 2, (bx - x) ** 2 + (by - y) ** 2)) - person.leg


@njit(cache=True, inline="always")
def _room(ways: Walkways, x: float, y: float) -> float:
    i, j = round((x - ways.origin[0]) / _CELL), round((y - ways.origin[1]) / _CELL)
    return ways.room[i, j] if 0 <= i < ways.room.shape[0] and 0 <= j < ways.room.shape[1] else 0.0


@njit(cache=True)
def _decide(
    person: np.record, ways: Walkways, robot: np.ndarray, tick: float, rng: np.random.Generator
) -> None:
    person.rest, person.cutting, person.decided = (
        person.rest - tick,
        person.cutting - tick,
        person.decided - tick,
    )
    if person.rest < 0 and person.cutting < 0 and rng.random() < tick / _RESTS_EVERY:
        person.rest = _REST[0] + (_REST[1] - _REST[0]) * rng.random()
    if person.stuck > 2.0:  # they go back the way they came
        away = (ways.tour[:, 0] - person.x) ** 2 + (ways.tour[:, 1] - person.y) ** 2
        person.stop = person.stop if away[int(person.stop)] < 0.4**2 else away.argmin()
        person.way, person.stuck, person.cutting = -person.way, 0.0, 0.0
    if (
        person.decided < 0
        and person.rest < 0
        and (robot[0] - person.x) ** 2 + (robot[1] - person.y) ** 2 < 2.0**2
    ):
        person.decided, ahead = 8.0, person.keeps + 0.2 + 0.6 * rng.random()
        dx = robot[0] + ahead * math.cos(robot[2]) - person.x
        dy = robot[1] + ahead * math.sin(robot[2]) - person.y
        distance, in_sight = math.hypot(dx, dy) + 1e-9, rng.random() < _CUT_SHARE
        for share in range(1, 21):
            in_sight &= _room(ways, person.x + dx * share / 20, person.y + dy * share / 20) > _SHOULDERS
        if in_sight:
            person.cutting, person.cut_x, person.cut_y = (
                (distance + 0.7) / person.pace,
                dx / distance,
                dy / distance,
            )


@njit(cache=True)
def _wanted_velocity(
    people: np.ndarray, index: int, ways: Walkways, robot: np.ndarray
) -> tuple[float, float]:
    person, count = people[index], len(ways.tour)
    if person.rest > 0:
        return 0.0, 0.0
    if person.cutting > 0:
        return person.pace * person.cut_x, person.pace * person.cut_y
    x = y = 0.0
    for _ in range(4):
        x, y = ways.tour[int(person.stop), 0], ways.tour[int(person.stop), 1]
        beside_robot = (x - robot[0]) ** 2 + (y - robot[1]) ** 2 < 0.6**2
        if (x - person.x) ** 2 + (y - person.y) ** 2 < (1.1 if beside_robot else 0.45) ** 2:
            person.stop = (person.stop + person.way) % count
    length = math.sqrt((x - person.x) ** 2 + (y - person.y) ** 2) + 1e-9
    ux, uy = (x - person.x) / length, (y - person.y) / length
    vx, vy = ux, uy
    for other in range(len(people)):  # in their own place stands the robot
        dx = person.x - (robot[0] if other == index else people[other].x)
        dy, reach = (
            person.y - (robot[1] if other == index else people[other].y),
            1.3 if other == index else 0.8,
        )
        distance = math.sqrt(dx * dx + dy * dy) + 1e-9
        if distance < reach:
            push = (1 - distance / reach) / distance
            aside = math.copysign(2.0 * push * max(-(ux * dx + uy * dy), 0.0), ux * dy - uy * dx)
            vx, vy = vx + 0.8 * push * dx - aside * uy, vy + 0.8 * push * dy + aside * ux
    scale = person.pace / max(math.sqrt(vx * vx + vy * vy), 1.0)
    return vx * scale, vy * scale


@njit(cache=True)
def _step(person: np.record, vx: float, vy: float, ways: Walkways, robot: np.ndarray, tick: float) -> None:
    """They slide along a wall, and stop short of kicking the robot."""
    old = person.x, person.y, person.vx, person.vy, person.heading, person.stride, person.swing
    near = (person.x - robot[0]) ** 2 + (person.y - robot[1]) ** 2 < (person.keeps + 0.5) ** 2
    least_gap = min(_gap(person, robot[0], robot[1]), person.keeps) if near else 0.0
    least_room, share = min(_room(ways, person.x, person.y), _SHOULDERS), min(tick / 0.25, 1.0)
    vx, vy = person.vx + share * (vx - person.vx), person.vy + share * (vy - person.vy)
    for turn in (0.0, 0.7, -0.7, 1.4, -1.4):
        cos, sin = math.cos(turn), math.sin(turn)
        person.vx, person.vy = cos * (cos * vx - sin * vy), cos * (sin * vx + cos * vy)
        person.x, person.y = old[0] + person.vx * tick, old[1] + person.vy * tick
        speed = math.sqrt(person.vx**2 + person.vy**2)
        error = (math.atan2(person.vy, person.vx) - old[4] + math.pi) % (2 * math.pi) - math.pi
        person.heading, person.stride = old[4] + min(8 * speed * tick, 1.0) * error, old[5] + 6 * speed * tick
        person.swing = old[6] + share * (0.2 * min(speed, 1.0) - old[6])
        if _room(ways, person.x, person.y) >= least_room and not (
            near and _gap(person, robot[0], robot[1]) < least_gap
        ):
            break
    else:
        person.x, person.y, person.heading, person.stride = old[0], old[1], old[4], old[5]
        person.vx, person.vy, speed, person.swing = 0.0, 0.0, 0.0, old[6]
    held_up = person.rest < 0 and speed < 0.5 * person.pace
    person.stuck = max(person.stuck + (tick if held_up else -0.5 * tick), 0.0)
