"""The apps that the tasks need beyond those that every virtual phone has."""

from benchmarks.agent.apps.bikes import Bikes, PermissionController
from benchmarks.agent.apps.clock import Clock
from benchmarks.agent.apps.contacts import Contacts
from benchmarks.agent.apps.notes import Notes
from benchmarks.agent.apps.shop import Shop
from benchmarks.agent.apps.todo import Todo

APPS = (Notes, Shop, Contacts, Clock, Todo, Bikes, PermissionController)
